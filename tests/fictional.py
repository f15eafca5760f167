"""Made-up matches, and short ways to put them into a ledger and to read it back."""

from collections import Counter
from contextlib import closing

import numpy as np
import sqlalchemy as sa
from scipy.stats import poisson

from ledger.store.database import Database

FRIDAY, SATURDAY, MONDAY = "2025-08-15T09:00:00Z", "2025-08-16T14:00:00Z", "2025-08-18T09:00:00Z"
LATER = "2026-06-01T00:00:00Z"
HOME_WIN, DRAW, AWAY_WIN = 0.38, 0.78, 0.98
"""The Brier scores of the usual forecast, (0.5, 0.3, 0.2)."""


def forecast(p=(0.5, 0.3, 0.2), kickoff=SATURDAY, home="Ash", away="Birch", **more):
    columns = dict(zip(("p_home", "p_draw", "p_away"), p, strict=False))
    return {"kickoff": kickoff, "home": home, "away": away, **columns, **more}


def result(score=(2, 0), kickoff=SATURDAY, home="Ash", away="Birch", **more):
    return {"kickoff": kickoff, "home": home, "away": away, "home_goals": score[0], "away_goals": score[1], **more}


def log(book, *rows, at=None, model="m@1", **choices):
    if at:
        book.set_clock(at)
    return book.log(rows or [forecast()], model=model, no_inputs=True, **choices)


def settle(book, *rows, at=MONDAY, source="official", **choices):
    book.set_clock(at)
    return book.results(rows or [result()], source=source, **choices)


def states(book, **filters):
    return dict(Counter(each.state for each in book.forecasts(**filters)))


def series(book, **choices):
    (only,) = book.report(**choices).to_dict()["series"]
    return only


def brier(book, **choices):
    return round(series(book, **choices)["brier"], 6)


def execute(db, statement):
    """Runs SQL as a user's own client would, and gives any rows."""
    with closing(Database(db)) as database, database.session(write=True) as session:
        done = session.run(sa.text(statement))
        rows = done.all() if done.returns_rows else None
        session.commit()
        return rows


def force(db, statement):
    """Runs SQL as the database's owner can, with the guards taken off."""
    if str(db).startswith("postgresql"):
        execute(db, "DROP FUNCTION IF EXISTS refuse_edit CASCADE")
    else:
        for (name,) in execute(db, "SELECT name FROM sqlite_master WHERE type = 'trigger'"):
            execute(db, f"DROP TRIGGER {name}")
    execute(db, statement)


def grid(home=1.6, away=1.1, size=11):
    """Independent Poisson goals."""
    cells = np.outer(*(poisson.pmf(np.arange(size), rate) for rate in (home, away)))
    return cells / cells.sum()
