"""The same work as a good pandas user would do it. Each function imports only what it needs."""

import sys
from contextlib import closing

MATCH = ["competition", "kickoff", "home", "away"]
OUTCOMES = ["p_home", "p_draw", "p_away"]


def connect(db: str, *, arrow: bool):
    if db.startswith("postgresql"):
        from adbc_driver_postgresql import dbapi
    elif arrow:
        from adbc_driver_sqlite import dbapi
    else:
        import sqlite3 as dbapi
    return closing(dbapi.connect(db))


def load(path: str, db: str, table: str = "forecasts") -> None:
    """`read_csv` and `to_sql` with a unique index: sqlite3 on SQLite, ADBC on Postgres."""
    import pandas as pd

    key = ", ".join(["model", *MATCH] if table == "forecasts" else MATCH)
    with connect(db, arrow=False) as connection:
        pd.read_csv(path).to_sql(table, connection, index=False, if_exists="append")
        with closing(connection.cursor()) as cursor:
            cursor.execute(f"CREATE UNIQUE INDEX IF NOT EXISTS {table}_key ON {table} ({key})")
        connection.commit()


def read(db: str, *, arrow: bool):
    import pandas as pd

    with connect(db, arrow=arrow) as connection:
        return [pd.read_sql(f"SELECT * FROM {table}", connection) for table in ("forecasts", "results")]


def figures(forecasts, results, *, slices: bool = True) -> dict:
    """Scores and reliability bins; with `slices`, also scores by league and month and one comparison."""
    import numpy as np

    frame = forecasts.merge(results.reset_index(names="fixture"), on=MATCH)
    p = frame[OUTCOMES].to_numpy()
    p = p / p.sum(axis=1, keepdims=True)
    outcome = 1 - np.sign(frame["home_goals"] - frame["away_goals"]).to_numpy()
    y = np.eye(3)[outcome]
    frame["brier"] = ((p - y) ** 2).sum(axis=1)
    frame["log_loss"] = -np.log(p[np.arange(len(p)), outcome])
    frame["rps"] = ((p - y).cumsum(axis=1)[:, :2] ** 2).mean(axis=1)
    frame["model"] = frame["model"].astype("category")
    scores = ["brier", "log_loss", "rps"]
    found = {"scores": frame.groupby("model", observed=True)[scores].mean()}
    for k, name in enumerate(OUTCOMES):
        table = frame[["model"]].assign(bin=np.minimum((p[:, k] * 10).astype(int), 9), p=p[:, k], y=y[:, k])
        found[name] = table.groupby(["model", "bin"], observed=True).agg(
            n=("p", "size"), p=("p", "mean"), y=("y", "mean")
        )
    if slices:
        found["leagues"] = frame.groupby(["model", "competition"], observed=True)[scores].mean()
        found["months"] = frame.groupby(["model", frame["kickoff"].str[:7]], observed=True)[scores].mean()
        a, b = (frame.loc[frame["model"] == name].set_index("fixture")["rps"] for name in ("model0", "model1"))
        found["comparison"] = (a - b).agg(["mean", "sem"])
    return found


def from_parquet(folder) -> dict:
    import pandas as pd

    return figures(*(pd.read_parquet(folder / f"{table}.parquet") for table in ("forecasts", "results")))


def with_duckdb(folder) -> dict:
    """What `figures` gives, in SQL over the Parquet files."""
    import duckdb

    with duckdb.connect() as connection:
        connection.execute(_SCORED.format(folder=folder))
        found = {name: connection.execute(query).df() for name, query in _QUERIES.items()}
    return found | {"scores": found["scores"].set_index("model")}


_SCORED = """
CREATE TEMP TABLE s AS
WITH j AS (
    SELECT model, competition, kickoff[:7] AS month, r.file_row_number AS fixture,
           p_home + p_draw + p_away AS total, p_home / total AS h, p_draw / total AS d, p_away / total AS a,
           (home_goals > away_goals)::int AS yh, (home_goals = away_goals)::int AS yd, 1 - yh - yd AS ya
    FROM '{folder}/forecasts.parquet' JOIN read_parquet('{folder}/results.parquet', file_row_number = true) r
    USING (competition, kickoff, home, away)
)
SELECT *, (h - yh)^2 + (d - yd)^2 + (a - ya)^2 AS brier, -ln(h * yh + d * yd + a * ya) AS log_loss,
       ((h - yh)^2 + (a - ya)^2) / 2 AS rps
FROM j
"""
_MEANS = "avg(brier) AS brier, avg(log_loss) AS log_loss, avg(rps) AS rps"
_QUERIES = {
    "scores": f"SELECT model, {_MEANS} FROM s GROUP BY ALL ORDER BY model",
    "leagues": f"SELECT model, competition, {_MEANS} FROM s GROUP BY ALL",
    "months": f"SELECT model, month, {_MEANS} FROM s GROUP BY ALL",
    **{p: f"SELECT model, least(floor({p} * 10), 9), count(*), avg({p}), avg(y{p}) FROM s GROUP BY ALL" for p in "hda"},
    "comparison": "SELECT avg(x.rps - y.rps), stddev(x.rps - y.rps) / sqrt(count(*)) FROM s x JOIN s y USING (fixture) "
    "WHERE x.model = 'model0' AND y.model = 'model1'",
}


def orm(db: str):
    """A function that adds one forecast through SQLAlchemy's ORM, and commits."""
    import sqlalchemy as sa
    from sqlalchemy import orm

    class Base(orm.DeclarativeBase):
        pass

    class Forecast(Base):
        __tablename__ = "forecasts"
        model, home, away, kickoff = (orm.mapped_column(sa.Text, primary_key=True) for _ in range(4))
        p_home, p_draw, p_away = (orm.mapped_column(sa.Float) for _ in range(3))

    url = db.replace("postgresql:", "postgresql+psycopg:") if "://" in db else f"sqlite:///{db}"
    Base.metadata.create_all(engine := sa.create_engine(url))

    def add(row: dict) -> None:
        with orm.Session(engine) as session:
            session.add(Forecast(model="m", **row))
            session.commit()

    return add


def mlflow(folder):
    """A function that logs one forecast as a step of one MLflow run."""
    from itertools import count

    from mlflow import MlflowClient
    from mlflow.entities import Metric, RunTag

    client, steps = MlflowClient(f"sqlite:///{folder}/mlflow.db"), count()
    run = client.create_run(client.create_experiment("m", str(folder))).info.run_id

    def add(row: dict) -> None:
        step = next(steps)
        match = RunTag(f"match{step}", f"{row['home']} v {row['away']}, {row['kickoff']}")
        client.log_batch(run, [Metric(name, row[name], step, step) for name in OUTCOMES], tags=[match])

    return add


def recalibrated(frame, method: str):
    """The plain scikit-learn loop: each week, fit each outcome on all the weeks before, and rescale."""
    import numpy as np
    from scipy.special import logit
    from sklearn.isotonic import IsotonicRegression
    from sklearn.linear_model import LogisticRegression

    p, outcome, week = frame[OUTCOMES].to_numpy(), frame["outcome"].to_numpy(), frame["week"].to_numpy()
    x, found = logit(p), np.full(p.shape, np.nan)
    for now in np.unique(week):
        past, coming = week < now, week == now
        for k in range(3) if past.sum() >= 200 else ():
            if method == "platt":
                fitted = LogisticRegression(C=1e9).fit(x[past, k : k + 1], outcome[past] == k)
                found[coming, k] = fitted.predict_proba(x[coming, k : k + 1])[:, 1]
            else:
                fitted = IsotonicRegression(y_min=0.001, y_max=0.999, out_of_bounds="clip")
                found[coming, k] = fitted.fit(p[past, k], outcome[past] == k).predict(p[coming, k])
    return found / found.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    if sys.argv[1] == "load":
        load(*sys.argv[2:])
    else:
        print(figures(*read(sys.argv[2], arrow=False), slices=False)["scores"].to_json())
