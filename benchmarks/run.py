"""Times forecast-ledger beside pandas. Run from the checkout: python -m benchmarks.run --help"""

import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import click
import numpy as np

from benchmarks import league, peers
from ledger import Ledger


def timed(work):
    began = time.perf_counter()
    found = work()
    return time.perf_counter() - began, found


def database(stack: ExitStack, folder: Path, server: str | None) -> str:
    name = f"bench_{uuid.uuid4().hex}"
    if server is None:
        return str(folder / f"{name}.db")
    import psycopg

    admin = stack.enter_context(psycopg.connect(server, autocommit=True))
    admin.execute(f"CREATE DATABASE {name}")
    stack.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
    return urlsplit(server)._replace(path=f"/{name}").geturl()


@click.command()
@click.option("--size", "sizes", type=int, multiple=True, default=[4_000, 1_000_000])
@click.option("--postgres", metavar="URL", help="A server on which to create scratch databases. By default, SQLite.")
def main(sizes, postgres):
    print("| Work | Forecasts | Ours, s | pandas, s | Times as fast |\n|---|--:|--:|--:|--:|")
    for size in sizes:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            forecasts, results = league.write(folder, size)
            theirs = database(stack, folder, postgres)
            book = stack.enter_context(Ledger.create(database(stack, folder, postgres)))
            book.add_source("fictional")
            rows = {"Load": (timed(lambda: book.backtest(forecasts)), timed(lambda: peers.load(forecasts, theirs)))}  # noqa: B023
            rows["Results"] = (
                timed(lambda: book.results(results, source="fictional")),  # noqa: B023
                timed(lambda: peers.load(results, theirs, "results")),  # noqa: B023
            )
            rows["Report"] = timed(book.report), timed(lambda: peers.figures(*peers.read(theirs, arrow=True)))  # noqa: B023
            (_, report), (_, expected) = rows["Report"]
            found = [(each.brier, each.log_loss, each.rps) for each in report.figures.series]
            np.testing.assert_allclose(found, expected["scores"], atol=1e-7)
            for work, ((ours, _), (peer, _)) in rows.items():
                print(f"| {work} | {size:,} | {ours:.3f} | {peer:.3f} | {peer / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
