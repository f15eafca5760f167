"""The record, the tables derived from it, the views, and the triggers that refuse edits."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Each table is its primary key, then its other columns. "?" marks a column that may be NULL.
# Bulk tables have no foreign keys, which Postgres would check row by row; `verify` checks them.
CHAIN = {
    "entries": ("number", "kind:text recorded_at:big facts:text previous:text hash:text"),
    "parts": ("entry part", "name:text size private due:big? sha256:text salt:text"),
}
SHARED = {
    "listings": (
        "id",
        "fingerprint:big source:text competition:text home:text away:text kickoff:big latest:big day neutral "
        "season:text",
    ),
    "series": ("id", "fingerprint:big model:text version:text market:text track:text private"),
    "digests": ("id", "fingerprint:big sha256:text"),
    "grids": ("id", "fingerprint:big cells:text"),
}
GOALS = "winner:text home_goals? away_goals? ht_home_goals? ht_away_goals?"
PAYLOADS = {
    "forecasts": ("listing series entry made_at:big", "part p1 p2 p3 grid? snapshot? data_through:big?"),
    "repeats": ("listing entry", "part"),
    "results": (
        "listing entry",
        f"part file status:text {GOALS} et_home_goals? et_away_goals? home_penalties? away_penalties?",
    ),
    "prices": ("listing market:text bookmaker:text closing quoted_at:big entry", "part odds1 odds2 odds3?"),
    "rulings": ("entry", f"part listing void {GOALS} kickoff:big? reason:text"),
    "links": ("entry listing", "part target"),
    "aliases": ("entry", "part kind:text name:text known:text inferred"),
    "retractions": ("entry", "part target reason:text"),
    "sources": ("entry", "part name:text authorised"),
    "models": ("entry", "part parameters:text revision:text"),
    "stamps": ("entry", "part covers token:text"),
}
MUTABLE = {
    "fixtures": (
        "id",
        f"competition:text season:text home:text away:text kickoff:big day month corrected "
        f"verdict:text contested:text {GOALS}",
    ),
    "placements": ("listing entry", "fixture deadline:big witness_by:big turned moved hindsight waiting by_batch"),
    "standings": (
        "series fixture listing entry made_at:big",
        "deadline:big state leak p1:big p2:big p3:big outcome? chance:big? brier:big? log_loss:big? rps:big?",
    ),
    "tallies": (
        "series slicing:text slice:text",
        "n:big leaks:big impossible:big brier:big log_loss:big rps:big p1:big p2:big p3:big y1:big y2:big y3:big "
        "coarse_rps:big coarse_squares:big",
    ),
    "pools": ("series pool", "n:big hits:big p:big"),
    "bounds": ("series block", "least_chance:big most_chance:big first_kickoff:big last_kickoff:big"),
    "settings": ("name:text", "value:text"),
}
CHECKS = {
    "forecasts": {
        "forecasts_sum_to_one": "p1 >= 0 AND p2 >= 0 AND p3 >= 0 AND (p1 + p2 + p3 = 1000000000 OR grid IS NOT NULL)"
    }
}

FORECAST_STATES = """
CREATE VIEW forecast_states AS
SELECT series, fixture, listing, entry, made_at, deadline, state, leak FROM standings
UNION ALL
SELECT f.series, p.fixture, f.listing, f.entry, f.made_at, p.deadline, 7, 0
FROM placements p CROSS JOIN forecasts f
WHERE p.waiting = 1 AND f.listing = p.listing AND (p.entry = 0 OR p.entry = f.entry) AND NOT EXISTS (
    SELECT 1 FROM standings s
    WHERE s.series = f.series AND s.fixture = p.fixture AND s.listing = f.listing
      AND s.entry = f.entry AND s.made_at = f.made_at
)
"""
SCORED_FORECASTS = """
CREATE VIEW scored_forecasts AS
SELECT r.model, r.version, r.market, r.track, r.private = 1 AS private,
       x.competition, x.season, {kickoff} AS kickoff,
       CASE WHEN t.turned = 1 THEN x.away ELSE x.home END AS home,
       CASE WHEN t.turned = 1 THEN x.home ELSE x.away END AS away,
       CASE WHEN t.turned = 1 THEN x.away_goals ELSE x.home_goals END AS home_goals,
       CASE WHEN t.turned = 1 THEN x.home_goals ELSE x.away_goals END AS away_goals,
       s.p1 / {one} AS p1, s.p2 / {one} AS p2, s.p3 / {one} AS p3,
       CASE WHEN r.market <> 'score' THEN s.outcome + 1 END AS outcome,
       s.chance / {one} AS p_outcome,
       s.brier / {one} AS brier, s.log_loss / {one} AS log_loss, s.rps / {one} AS rps,
       {made_at} AS made_at, s.leak = 1 AS leak, s.entry, s.series, s.fixture
FROM standings s JOIN series r ON r.id = s.series JOIN fixtures x ON x.id = s.fixture
LEFT JOIN placements t  -- A handicap keeps the sides as its forecast listed them.
    ON substr(r.market, 1, 2) = 'ah' AND r.market <> 'ah0' AND t.listing = s.listing AND t.entry IN (0, s.entry)
WHERE s.state = 5
"""
REFUSAL = "the record is append-only"


def upgrade() -> None:
    for name, (key, rest) in (CHAIN | SHARED | PAYLOADS | MUTABLE).items():
        create_table(name, key, rest)
    for name in SHARED:
        op.create_index(f"{name}_by_fingerprint", name, ["fingerprint"])
    op.execute("CREATE INDEX listings_by_season ON listings (source, competition, season) WHERE source <> ''")
    op.execute("CREATE INDEX listings_by_day ON listings (day)")
    op.execute("CREATE INDEX fixtures_corrected ON fixtures (corrected) WHERE corrected > 0")
    op.execute("CREATE INDEX placements_waiting ON placements (listing) WHERE waiting = 1")
    op.execute("CREATE INDEX placements_moved ON placements (listing) WHERE moved = 1")
    op.execute("CREATE INDEX standings_unscored ON standings (series, state, leak, deadline) WHERE state <> 5")
    if op.get_context().dialect.name == "sqlite":
        guard_on_sqlite()
        create_views("strftime('%Y-%m-%dT%H:%M:%SZ', {}, 'unixepoch')")
    else:
        guard_on_postgres()
        create_views("to_timestamp({})")


def create_table(name: str, key: str, rest: str) -> None:
    kinds: dict[str, sa.types.TypeEngine[Any]] = {"": sa.Integer(), "big": sa.BigInteger(), "text": sa.Text()}
    columns: list[sa.Column[Any]] = []
    for spec in f"{key} {rest}".split():
        column, _, kind = spec.removesuffix("?").partition(":")
        nullable, in_key = spec.endswith("?"), spec in key.split()
        columns.append(sa.Column(column, kinds[kind], nullable=nullable, primary_key=in_key, autoincrement=False))
    checks = [sa.CheckConstraint(rule, name=title) for title, rule in CHECKS.get(name, {}).items()]
    op.create_table(name, *columns, *checks, sqlite_with_rowid=name in SHARED)


def create_views(timestamp: str) -> None:
    kickoff, made_at = timestamp.format("x.kickoff"), timestamp.format("s.made_at")
    op.execute(FORECAST_STATES)
    op.execute(SCORED_FORECASTS.format(kickoff=kickoff, made_at=made_at, one="CAST(1e9 AS double precision)"))


def guard_on_sqlite() -> None:
    """REPLACE skips delete triggers, so an insert that could collide with a stored row is refused too.

    An entry's header is written last, which seals its number.
    """
    sealed = "<= (SELECT max(number) FROM entries)"
    collides = {
        "entries": f"NEW.number {sealed}",
        **dict.fromkeys(("parts", *PAYLOADS), f"NEW.entry {sealed}"),
        **{name: f"NEW.id <= (SELECT max(id) FROM {name})" for name in SHARED},
    }
    refuse = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
    for name, condition in collides.items():
        op.execute(f"CREATE TRIGGER {name}_no_update BEFORE UPDATE ON {name} {refuse}")
        op.execute(f"CREATE TRIGGER {name}_no_delete BEFORE DELETE ON {name} {refuse}")
        op.execute(f"CREATE TRIGGER {name}_no_replace BEFORE INSERT ON {name} WHEN {condition} {refuse}")


def guard_on_postgres() -> None:
    op.execute(f"CREATE FUNCTION refuse_edit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '{REFUSAL}'; END $$")
    for name in CHAIN | SHARED | PAYLOADS:
        op.execute(
            f"CREATE TRIGGER {name}_no_edit BEFORE UPDATE OR DELETE OR TRUNCATE ON {name} "
            "FOR EACH STATEMENT EXECUTE FUNCTION refuse_edit()"
        )
        op.execute(f"ALTER TABLE {name} ENABLE ALWAYS TRIGGER {name}_no_edit")
