"""martj42's results of international matches."""

from dataclasses import replace

from ledger import times
from ledger.readers.document import Document
from ledger.readers.options import ReadOptions
from ledger.readers.results import results_in
from ledger.readers.scores import require_no_extra_time
from ledger.records import Result, Results

_NAME = "martj42's internationals"
_SIGNATURE = {"date", "hometeam", "awayteam", "homescore", "awayscore", "tournament"}


def recognises(document: Document) -> bool:
    found = document.table.folded.keys()
    return found >= _SIGNATURE and "status" not in found


def read(document: Document, options: ReadOptions) -> Results:
    require_no_extra_time(document.origin, _NAME, options)
    found = results_in(document.table, document.sha256, options, _NAME)
    return replace(found, results=list(map(_in_its_year, found.results)))


def _in_its_year(result: Result) -> Result:
    listing = result.listing
    return result._replace(listing=listing._replace(season=listing.season or str(times.to_date(listing.day).year)))
