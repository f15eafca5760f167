"""Format versions: which one a database has, and how it reaches the program's."""

from pathlib import Path

import sqlalchemy as sa

from ledger.errors import DatabaseError
from ledger.store.database import Session

REVISIONS = ("0001",)
"""Every migration, oldest first. Listing them here spares each command the import of Alembic."""


def revision(session: Session) -> str | None:
    """The database's format version; None if it has no tables. Anything else is refused."""
    name = session.dialect.name
    tables = set(sa.inspect(session.connection).get_table_names())
    if not tables:
        return None
    if not {"alembic_version", "entries"} <= tables:
        raise DatabaseError(
            f"{name} holds other data and is not a ledger. Name another with --db, "
            "or run `forecast-ledger init` on a new file or an empty database."
        )
    found: str = session.value(sa.text("SELECT version_num FROM alembic_version"))
    if found not in REVISIONS:
        raise DatabaseError(f"{name} has format {found}, which is newer than this program. Upgrade forecast-ledger.")
    return found


def require_current(session: Session) -> None:
    found, name = revision(session), session.dialect.name
    if found is None:
        raise DatabaseError(f"{name} is empty. Make it a ledger with `forecast-ledger init`.")
    if found != REVISIONS[-1]:
        raise DatabaseError(f"{name} has the older format {found}. Run `forecast-ledger upgrade`.")


def scripts() -> Path:
    """The migrations: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_migrations" if (package / "_migrations").is_dir() else package.parent / "migrations"


def upgrade(session: Session) -> bool:
    """Migrates within the session's transaction. Says whether there was anything to do."""
    if revision(session) == REVISIONS[-1]:
        return False
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": session.connection})
    config.set_main_option("script_location", str(scripts()).replace("%", "%%"))
    command.upgrade(config, "head")
    return True
