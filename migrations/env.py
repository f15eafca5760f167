"""Runs the migrations on the caller's connection, or else on the ledger that LEDGER_DB names."""

import os
from contextlib import closing

import sqlalchemy as sa
from alembic import context

from ledger.store.database import Database
from ledger.store.schema import metadata


def migrate(connection: sa.Connection) -> None:
    context.configure(connection, target_metadata=metadata)
    context.run_migrations()


if "connection" in context.config.attributes:
    migrate(context.config.attributes["connection"])
else:
    database = Database(os.environ.get("LEDGER_DB") or "ledger.db", create=True)
    with closing(database), database.session(write=True) as session:
        migrate(session.connection)
        session.commit()
