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


if __name__ == "__main__":
    if sys.argv[1] == "load":
        load(*sys.argv[2:])
    else:
        print(figures(*read(sys.argv[2], arrow=False), slices=False)["scores"].to_json())
