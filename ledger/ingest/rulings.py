"""Rulings: a person's decision on one match, for every model at once."""

import re
from typing import Any

from ledger import times
from ledger.errors import LedgerError
from ledger.ingest.receipts import Receipt
from ledger.records import Score
from ledger.settlement import lookup
from ledger.settlement.context import RULING, Context, Ruling
from ledger.settlement.update import Touched, settle
from ledger.settlement.verdicts import turned
from ledger.store import schema, shared
from ledger.store.writer import Payload, Writer
from ledger.text import clean

_REASON_LIMIT = 1000
_FURTHEST = 366 * times.DAY


def reason(text: str) -> str:
    if not (tidy := clean(text, "the reason", _REASON_LIMIT)):
        raise LedgerError("Give a --reason. It is shown in every report.")
    return tidy


def drafted(
    why: str, score: Score | str | None, void: bool, kickoff: int | None, half_time: Score | str | None, winner: str
) -> Ruling:
    """A ruling that is not yet an entry."""
    full, half = _score(score), _score(half_time)
    if (full is None and not void and kickoff is None) or (full is not None and void):
        raise LedgerError("A ruling needs --score, --void or --kickoff, and cannot have both of the first two.")
    if (half or winner) and full is None:
        raise LedgerError("--half-time and --winner go with --score.")
    if half and full and (half[0] > full[0] or half[1] > full[1]):
        raise LedgerError("The half-time score has more goals than the final one. Check both.")
    if winner not in ("", "home", "away"):
        raise LedgerError("--winner is home or away.")
    return Ruling(0, 0, void, winner, full, half, kickoff, reason(why))


def _score(score: Score | str | None) -> Score | None:
    if score is None:
        return None
    text = score if isinstance(score, str) else "-".join(map(str, score))
    if not (found := re.fullmatch(r"\s*([0-9]{1,3})\s*[-:–]\s*([0-9]{1,3})\s*", text)):
        raise LedgerError(f"{score!r} is not a score. Write the home and away goals as 2-1.")
    return int(found[1]), int(found[2])


def record(writer: Writer, home: str, away: str, day: int, competition: str, ruling: Ruling) -> Receipt:
    context = Context.of(writer)
    found = lookup.find(context, home, away, day, competition)
    match = found.meeting.lead.listing
    ruling = turned(ruling) if found.turned else ruling
    if ruling.kickoff is not None and abs(ruling.kickoff - match.kickoff) > _FURTHEST:
        raise LedgerError(f"That kickoff is over a year from {match}. Check its date.")
    if ruling.score is not None and (ruling.kickoff or match.kickoff) > writer.now:
        raise LedgerError(f"{match} has not kicked off by the ledger's clock, so it can have no score yet.")
    summary = f"{match} is ruled {ruling}"
    earlier = [each for row in found.meeting.rows for each in context.rulings.get(row.id, ())]
    if earlier and max(earlier, key=lambda each: each.entry)[2:] == ruling[2:]:
        return Receipt(None, summary)
    # A ruling names its match by the day alone, so that a forecast's own listed time gains no authority.
    start, end = (times.start_of(match.day + n, writer.charter.zone) for n in (0, 1))
    named = match._replace(kickoff=start, latest=end, season="") if match.timed else match._replace(season="")
    (listing,) = shared.intern(writer.session, schema.listings, [shared.listing(RULING, named)]).tolist()
    entry = writer.append("ruling", {}, Payload.of(schema.rulings, [_row(listing, ruling)]))
    settle(Context.of(writer), Touched({(home, away)}))
    return Receipt(entry, summary)


def _row(listing: int, ruling: Ruling) -> dict[str, Any]:
    goals = (*(ruling.score or (None, None)), *(ruling.half_time or (None, None)))
    names = ("home_goals", "away_goals", "ht_home_goals", "ht_away_goals")
    return ruling._asdict() | dict(zip(names, goals, strict=True)) | {"listing": listing, "void": int(ruling.void)}
