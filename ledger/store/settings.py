"""Choices that are no part of the record, such as sources' URLs. They can change, and are never exported."""

import sqlalchemy as sa

from ledger.store.database import Session
from ledger.store.schema import settings

_ALL = sa.select(settings)


def read(session: Session, topic: str) -> dict[str, str]:
    prefix = f"{topic}:"
    return {name.removeprefix(prefix): value for name, value in session.rows(_ALL) if name.startswith(prefix)}


def write(session: Session, topic: str, name: str, value: str) -> None:
    """Saves a value. An empty one removes the setting."""
    session.run(sa.delete(settings).where(settings.c.name == f"{topic}:{name}"))
    if value:
        session.run(sa.insert(settings).values(name=f"{topic}:{name}", value=value))
