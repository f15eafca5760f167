"""Links: a person's word on which match a forecast's listing is."""

from ledger.errors import LedgerError
from ledger.ingest.receipts import Receipt
from ledger.settlement import lookup, plan
from ledger.settlement.context import Context
from ledger.settlement.update import Touched, settle
from ledger.store import schema
from ledger.store.writer import Payload, Writer


def record(writer: Writer, home: str, away: str, listed: int, played: int, competition: str, played_in: str) -> Receipt:
    """Links the forecasts listed on one day to the same teams' match around another."""
    context = Context.of(writer)
    found = [each for each in lookup.candidates(context, home, away, listed, competition) if not each.row.source]
    if not (
        ours := [each for each in found if each.row.day == listed and each.row.home == context.names.teams.key(home)]
    ):
        hint = f"It has {found[0].row.listing}." if found else "See them with `forecast-ledger list`."
        raise LedgerError(f"The ledger has no forecast listed as {home} v {away} on that day. {hint}")
    pairing, meeting, *_ = lookup.find(context, home, away, played, played_in, sourced=True)
    rows, match = list({each.row.id: each.row for each in ours}.values()), meeting.lead.listing
    if not all(map(meeting.admits, rows)):
        raise LedgerError(f"{match} is the reverse fixture, which counts only at a venue marked neutral.")
    made = [time for batch in plan.batches(writer.session, rows).values() for time in batch.values()]
    if pairing.verdicts[meeting].decided and max(made) >= pairing.over(meeting):
        raise LedgerError(f"{match} was played before the forecast was made, so the forecast cannot be for it.")
    summary = f"{rows[0].listing} is {match}"
    if all(each.meeting.lead.id == meeting.lead.id for each in ours):
        return Receipt(None, summary)
    payload = Payload.of(
        schema.links, [{"listing": id_, "target": meeting.lead.id} for id_ in sorted(r.id for r in rows)]
    )
    entry = writer.append("link", {}, payload)
    settle(Context.of(writer), Touched({(home, away)}))
    return Receipt(entry, summary)
