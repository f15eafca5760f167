"""Publishing: a public export, and the site that follows from it."""

import json
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ledger import times, witnesses
from ledger.errors import LedgerError
from ledger.evaluation import evaluate
from ledger.evaluation.choices import Choices
from ledger.evaluation.inquiry import Inquiry
from ledger.evaluation.selection import select
from ledger.proof import exports, folders, scratch, verification
from ledger.proof.exports import Export
from ledger.proof.folders import RECORD
from ledger.publish import pages
from ledger.report import Report
from ledger.settlement.context import Context
from ledger.store import chain
from ledger.store.database import Session
from ledger.text import counted
from ledger.witnesses import Checkpoint, Paths, Stamp

ABOUT = "site.json"
_NO_PRICES = "The ledger has prices that this site withholds, so no figure here is measured against the market."


@dataclass(frozen=True)
class Site:
    """What `publish` made. `trusted` lists the stamp entries that its report counts.

    `private` and `upcoming` count the forecasts of which it has only hashes, and `prices` the price sets.
    """

    checkpoint: str
    published: str
    program: str
    trusted: list[int]
    private: int
    upcoming: int
    prices: int

    @classmethod
    def of(cls, export: Export, session: Session, stamps: list[Stamp], program: str) -> "Site":
        forecasts = [part for part in export.withheld if part.name == "forecasts"]
        return cls(
            str(Checkpoint.of(session)),
            export.manifest.published or "",
            program,
            [stamp.entry for stamp in stamps if stamp.trusted],
            private=sum(part.size for part in forecasts if part.private),
            upcoming=sum(part.size for part in forecasts if not part.private),
            prices=sum(part.size for part in export.withheld if part.name == "prices"),
        )

    @property
    def withheld(self) -> str:
        counts = {
            counted(self.private, "private forecast"): self.private,
            f"{counted(self.upcoming, 'forecast')} of days not yet played": self.upcoming,
            counted(self.prices, "price set"): self.prices,
        }
        return ", ".join(words for words, count in counts.items() if count)

    @property
    def withholding(self) -> str:
        if not self.withheld:
            return "No forecast is withheld."
        return f"Withheld, with only their hashes shown: {self.withheld}."

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return f"Published as of {self.published}; start at index.html.\n{self.withholding}\n{self.checkpoint}"


def publish(session: Session, folder: Path, now: int, ca: Paths, *, upcoming: bool, prices: bool) -> Site:
    """Nothing past the export sees `session`, so the site cannot give away more than the export does."""
    with folders.staged(session, folder, public=True) as new, scratch.empty() as public:
        published = max(now, chain.head(session).recorded_at)
        exports.write(session, new / RECORD, published, upcoming=upcoming, prices=prices)
        export = Export(new / RECORD)
        if not (checked := verification.of_export(export, public, ca, ())):
            raise LedgerError(f"Nothing was published. {checked}")
        stamps = witnesses.stored(public, ca)
        site = Site.of(export, public, stamps, version("forecast-ledger"))
        build(public, export, site, stamps, new, plots=True)
        return site


def build(session: Session, export: Export, site: Site, stamps: list[Stamp], folder: Path, *, plots: bool) -> None:
    """Writes everything but the record, given a database that holds the export."""
    context = Context(session, chain.charter(session).quorum)
    inquiry = Inquiry(context, select(context, {}), times.to_instant(site.published), lambda: stamps)
    report = Report(evaluate.evaluate(inquiry, Choices()))
    writer = pages.Pages(folder, report.figures.ledger)
    writer.write(ABOUT, json.dumps(site.to_dict(), indent=2) + "\n")
    writer.write("checkpoint.txt", f"{site.checkpoint}\n")
    writer.report(report, _NO_PRICES if site.prices else "", plots=plots)
    writer.forecasts(inquiry, site.withholding)
    writer.results(session)
    writer.check(site, stamps)
    record = [exports.MANIFEST, exports.CHAIN, *map(exports.part_file, export.present)]
    names = sorted([*writer.written, *(f"{RECORD}/{name}" for name in record)])
    writer.write("files.txt", "".join(f"{name}\n" for name in names))
