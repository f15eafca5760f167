"""Each command's time and peak memory as a ledger grows: python -m benchmarks.scale --help"""

from collections.abc import Iterator

import click
import pandas as pd

from benchmarks import league
from benchmarks.bench import SOURCE, Bench, Process, measured, postgres_option

FILE_SIZE = 1_000_000
SHAPES = ("plain", "shuffled", "revised", "markets", "versions", "small-series", "live")


def reshaped(matches: pd.DataFrame, shape: str) -> list[pd.DataFrame]:
    """Files with ten forecasts for each of the matches, in all."""
    frame = league.forecasts(matches)
    half, fifth = frame[: len(frame) // 2], frame[: len(frame) // 5]
    match shape:
        case "shuffled":
            return [frame.sample(frac=1, random_state=0)]
        case "revised":
            return [half.assign(p_home=half["p_away"], p_away=half["p_home"]), half]
        case "markets":
            return [
                fifth.assign(p_btts=0.5, p_over25=fifth["p_home"], p_over_3=fifth["p_draw"], p_ah_0=fifth["p_away"])
            ]
        case "versions":
            return [frame.assign(model=frame["model"].str.replace("model", "model@"))]
        case "small-series":
            return [frame.assign(model=frame["model"] + " " + frame["competition"].str[-1])]
    return [frame]


def steps(bench: Bench, size: int, shape: str, everything: bool) -> Iterator[tuple[str, list[Process]]]:
    """A large ledger is loaded a million at a time."""
    (book, db), path = bench.ledger(simulated=True, now="2010-01-01T00:00:00Z"), bench.folder / "input.csv"
    matches, step = league.fixtures(size // league.MODELS), FILE_SIZE // league.MODELS
    parts = [matches[start : start + step] for start in range(0, len(matches), step)]

    def run(frame: pd.DataFrame, *words: str) -> Process:
        frame.to_csv(path, index=False)
        return measured(db, *words, path)

    load = ("log", "--no-inputs") if shape == "live" else ("backtest",)
    yield load[0], [run(frame, *load) for part in parts for frame in reshaped(part, shape)]
    settle = ("--now", "2025-01-01T00:00:00Z", "results", "--source", SOURCE)
    yield "results", [run(part.drop(columns="edge"), *settle) for part in parts]
    commands = {"report --json": ("report", "--json"), "verify": ("verify",)}
    if everything:
        first, out = matches.iloc[0], bench.folder
        commands |= {
            "report, as HTML": ("report", "--out", out / "report.html"),
            "report --since": ("report", "--json", "--since", "2017-01-01"),
            "compare": ("compare", *(f"{each.model}@{each.version}" for each in book.models()[:2])),
            "status": ("status",),
            "explain": ("explain", first["home"], first["away"], first["kickoff"][:10]),
            "list --format csv": ("list", "--format", "csv"),
            "rebuild": ("rebuild",),
            "export": ("export", out / "export"),
            "publish": ("publish", out / "site"),
        }
    yield from ((name, [measured(db, *words)]) for name, words in commands.items())
    if everything:
        yield "restore", [measured(bench.database(), "restore", bench.folder / "export")]


@click.command()
@click.option("--size", type=int, default=1_000_000)
@click.option("--shape", "shapes", type=click.Choice(SHAPES), multiple=True, default=["plain"])
@click.option("--everything", is_flag=True, help="Every command, not only loading, settling, reporting and verifying.")
@postgres_option
def main(size, shapes, everything, postgres):
    print("| Shape | Command | Seconds | Peak MB |\n|---|---|--:|--:|")
    for shape in shapes:
        with Bench(postgres) as bench:
            for name, runs in steps(bench, size, shape, everything):
                seconds, peak = sum(run.seconds for run in runs), max(run.megabytes for run in runs)
                print(f"| {shape} | {name} | {seconds:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
