"""Times forecast-ledger beside what a user would do instead: python -m benchmarks.run --help"""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks import league, peers
from benchmarks.bench import SOURCE, Bench, best, command, postgres_option, python, timed
from ledger import stats

Row = tuple[str, str, float, float]
"""The work, the peer, our figure and the peer's."""

PAST, FUTURE = "2025-01-01T00:00:00Z", 2026
ROUNDS = 3


def in_bulk(bench: Bench, size: int) -> Iterator[Row]:
    forecasts, results = league.write(bench.folder, size)
    times = []
    for _ in range(ROUNDS):
        (book, db), theirs = bench.ledger(simulated=True, now=PAST), bench.database()
        times.append([timed(partial(book.backtest, forecasts)), timed(partial(peers.load, forecasts, theirs))])
    yield f"Load {size:,} from CSV", "`read_csv`, `to_sql`", *np.min(times, axis=0)
    book.results(results, source=SOURCE)
    peers.load(results, theirs, "results")
    if bench.server is None:
        yield (
            f"File of {size:,}, settled, in MB",
            "The `to_sql` file",
            *(Path(each).stat().st_size / 1e6 for each in (db, theirs)),
        )
    for path in (forecasts, results):
        pd.read_csv(path).to_parquet(path.with_suffix(".parquet"))
    others = {
        "pandas through ADBC": lambda: peers.figures(*peers.read(theirs, arrow=True)),
        "pandas on Parquet": partial(peers.from_parquet, bench.folder),
        "DuckDB on Parquet": partial(peers.with_duckdb, bench.folder),
    }
    found = [(each.brier, each.log_loss, each.rps) for each in book.report().figures.series]
    for name, other in others.items():
        np.testing.assert_allclose(found, other()["scores"], atol=1e-7)
        yield f"Report figures, {size:,}", name, *best(book.report, other, rounds=5)
    ours, script = partial(command, db, "report", "--format", "json"), partial(python, peers.__file__, "report", theirs)
    yield f"`report --format json`, {size:,}", "A `read_sql` script", *best(ours, script, rounds=ROUNDS)
    yield from weeks(bench, (book, db), size)


def weeks(bench: Bench, full: tuple, size: int) -> Iterator[Row]:
    """Ten models on one league's round. The large ledger has 13 seasons of the same teams."""
    matches = league.fixtures(380, first_year=FUTURE)
    rounds = [matches[start : start + 10] for start in range(0, 380, 10)]
    files = bench.folder / "week.csv", bench.folder / "scores.csv"

    def week(book, db: str, coming: Iterator[pd.DataFrame], by_command: bool) -> float:
        played = next(coming)
        league.forecasts(played).to_csv(files[0], index=False)
        played.drop(columns="edge").to_csv(files[1], index=False)
        friday, monday = (str(pd.Timestamp(played["kickoff"].iloc[0]) + pd.Timedelta(days=n)) for n in (-1, 2))
        if by_command:
            log = partial(command, db, "--now", friday, "log", files[0], "--no-inputs")
            return timed(log) + timed(partial(command, db, "--now", monday, "results", files[1], "--source", SOURCE))
        book.set_clock(friday)
        logging = timed(partial(book.log, files[0], no_inputs=True))
        book.set_clock(monday)
        return logging + timed(partial(book.results, files[1], source=SOURCE))

    sides = [partial(week, *each, iter(rounds)) for each in (full, bench.ledger(simulated=True, now=PAST))]
    for how, by_command in (("API", False), ("command", True)):
        times = np.min([[side(by_command) for side in sides] for _ in range(6)], axis=0)
        yield f"A week's log and results on {size:,}, by the {how}", "The same on an empty ledger", *times


def one_at_a_time(bench: Bench) -> Iterator[Row]:
    book, _ = bench.ledger()
    chances, kickoff = dict(zip(peers.OUTCOMES, (0.5, 0.3, 0.2), strict=True)), "2099-08-07T12:00:00Z"
    rows = ({"kickoff": kickoff, "home": f"Home {n}", "away": f"Away {n}", **chances} for n in count())
    adders = {
        "": lambda row: book.log([row], model="m", inputs=b""),
        "An ORM add and commit": peers.orm(bench.database()),
    }
    if find_spec("mlflow") and bench.server is None:
        adders["MLflow's `log_batch`"] = peers.mlflow(bench.folder)
    ours, *theirs = best(*(lambda add=add: [add(next(rows)) for _ in range(50)] for add in adders.values()), rounds=5)
    for name, other in zip(list(adders)[1:], theirs, strict=True):
        yield "One durable forecast, in ms", name, ours * 20, other * 20


def start_up(bench: Bench) -> Iterator[Row]:
    (_, db), theirs, path, seeds = bench.ledger(), bench.database(), bench.folder / "ten.csv", count()
    times = []
    for year in range(2090, 2098):
        league.forecasts(league.fixtures(10, next(seeds), year), models=1).to_csv(path, index=False)
        ours, script = (
            partial(command, db, "log", path, "--no-inputs"),
            partial(python, peers.__file__, "load", path, theirs),
        )
        times.append(best(ours, script, rounds=1))
    yield "`log` of ten rows, whole process", "A `to_sql` script", *np.min(times, axis=0)
    yield (
        "`--help`",
        "`import click`",
        *best(partial(command, db, "--help"), partial(python, "-c", "import click"), rounds=20),
    )


def recalibration(bench: Bench, size: int = 100_000) -> Iterator[Row]:
    """The command's work includes reading the forecasts and recording the new ones. The loop's does not."""
    book, _ = bench.ledger()
    frame = league.forecasts(matches := league.fixtures(size), models=1)
    book.backtest(frame)
    book.results(matches.drop(columns="edge"), source=SOURCE)
    frame["outcome"] = 1 - np.sign(matches["home_goals"] - matches["away_goals"])
    frame["week"] = (pd.to_datetime(frame["kickoff"]) - pd.Timestamp("2010-08-02", tz="UTC")).dt.days // 7
    for method in ("platt", "isotonic"):
        done, looped = [], []
        ours = timed(lambda: done.append(book.recalibrate("model0", market="1x2", method=method)))  # noqa: B023
        theirs = timed(lambda: looped.append(peers.recalibrated(frame, method)))  # noqa: B023
        kept = ~np.isnan(looped[0][:, 0])
        after, before = (
            stats.rps(p[kept], frame["outcome"].to_numpy()[kept]) for p in (looped[0], frame[peers.OUTCOMES].to_numpy())
        )
        np.testing.assert_allclose(done[0].score.difference, (after - before).mean(), atol=2e-4)
        yield f"Recalibrate {size:,} weekly, {method}", "A scikit-learn loop", ours, theirs


PARTS = {
    "small": partial(in_bulk, size=4_000),
    "large": partial(in_bulk, size=1_000_000),
    "single": one_at_a_time,
    "start": start_up,
    "recalibrate": recalibration,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@postgres_option
def main(parts, postgres):
    """Runs those PARTS, or all of them. Figures are seconds unless the work says otherwise."""
    print("| Work | Against | Ours | Theirs | Theirs ÷ ours |\n|---|---|--:|--:|--:|")
    for part in parts or PARTS:
        with Bench(postgres) as bench:
            for work, peer, ours, theirs in PARTS[part](bench):
                print(f"| {work} | {peer} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
