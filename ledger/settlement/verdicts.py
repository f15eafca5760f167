"""What the sources and the rulings, taken together, say of one match."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from ledger.identity.meetings import Row
from ledger.records import Listing, Score, Status
from ledger.settlement.context import Ruling

_CALLED_OFF = (Status.CANCELLED, Status.ABANDONED)
_UNDER_WAY = (Status.IN_PLAY, Status.SUSPENDED)
_OTHER_SIDE = {"home": "away", "away": "home", "": ""}


class Finding(StrEnum):
    """Every finding but the first makes a match decided."""

    OPEN = "open"
    UNVERIFIED = "unverified"
    VERIFIED = "verified"
    VOID = "void"
    DISPUTED = "disputed"


class Word(NamedTuple):
    """One source's row about the match, in one entry."""

    entry: int
    row: Row
    file: int
    status: str
    winner: str
    score: Score | None
    half_time: Score | None


def turned(said: Any) -> Any:
    """A word or a ruling, with its sides exchanged."""
    return said._replace(
        winner=_OTHER_SIDE[said.winner],
        score=said.score and said.score[::-1],
        half_time=said.half_time and said.half_time[::-1],
    )


@dataclass(slots=True)
class Verdict:
    """`played` is the listing that dates the result; `kickoff` is its time, where one is known.

    `contested` names what the sources disagree on although they agree on the score. `halted` is the
    last mark of a match that was put off, stopped or called off. `corrected` is the last entry in which
    a source changed its score, or 0.
    """

    finding: Finding = Finding.OPEN
    score: Score | None = None
    half_time: Score | None = None
    winner: str = ""
    contested: str = ""
    kickoff: int | None = None
    played: Listing | None = None
    halted: str = ""
    corrected: int = 0

    @property
    def decided(self) -> bool:
        return self.finding is not Finding.OPEN

    def began_by(self, listing: Listing) -> None:
        """Takes in a listing at whose kickoff the ball was rolling."""
        if listing.timed:
            self.kickoff = listing.kickoff if self.kickoff is None else min(self.kickoff, listing.kickoff)
        if self.played is None or listing.kickoff < self.played.kickoff:
            self.played = listing


def decide(words: Sequence[Word], rulings: Sequence[tuple[Ruling, Row]], quorum: int) -> Verdict:
    """The verdict of words and rulings, each oldest first and with the match's own sides."""
    verdict, played = Verdict(), _played(words)
    verdict.corrected = max((word.entry for word in corrections(words)), default=0)
    for word in words:
        if word.score is not None:
            verdict.began_by(word.row.listing)
        elif word.status not in (Status.SCHEDULED, Status.IN_PLAY):
            verdict.halted = word.status
    if played:
        _weigh(verdict, played, words, quorum)
    else:
        verdict.finding = _without_a_played_score({word.status for word in words})
    for ruling, row in rulings:
        _obey(verdict, ruling, row, played, quorum)
    if verdict.played is not None:
        for word in words:
            if word.status in _UNDER_WAY:
                verdict.began_by(word.row.listing)
    for ruling, _ in rulings:
        verdict.kickoff = verdict.kickoff if ruling.kickoff is None else ruling.kickoff
    return verdict


def corrections(words: Sequence[Word]) -> list[Word]:
    """The words in which a source takes back a played score that it gave before."""
    if len(words) < 2:
        return []
    said: dict[str, Score | None] = {}
    found = []
    for word in words:
        before = said.get(word.row.source)
        if before and word.status == (Status.AWARDED if word.score == before else Status.FINISHED):
            found.append(word)
        if word.status == Status.FINISHED:
            said[word.row.source] = word.score
    return found


def _played(words: Sequence[Word]) -> list[Word]:
    """Each source's latest played score. One that it later marked as awarded was not played."""
    latest: dict[str, Word] = {}
    for word in words:
        source = word.row.source
        if word.status == Status.FINISHED:
            latest[source] = word
        elif word.status == Status.AWARDED and source in latest and latest[source].score == word.score:
            del latest[source]
    return list(latest.values())


def _without_a_played_score(statuses: Collection[str]) -> Finding:
    if any(status in statuses for status in (Status.AWARDED, *_CALLED_OFF)):
        return Finding.VOID
    return Finding.DISPUTED if Status.LOOKS_AWARDED in statuses else Finding.OPEN


def _weigh(verdict: Verdict, played: list[Word], words: Sequence[Word], quorum: int) -> None:
    score, agreeing = played[0].score, played
    if len(words) > 1:
        if any(word.score != score for word in played) or _called_off_by_another(played, words):
            verdict.finding = Finding.DISPUTED
            return
        agreeing = played + [word for word in words if word.status == Status.LOOKS_AWARDED and word.score == score]
    if _voices(agreeing) < quorum:
        verdict.finding = Finding.UNVERIFIED
        return
    verdict.finding, verdict.score = Finding.VERIFIED, score
    _add_details(verdict, played, quorum)


def _called_off_by_another(played: list[Word], words: Sequence[Word]) -> bool:
    """Whether a source with no score says that the match was not played out, rather than replayed."""
    scorers, day = {word.row.source for word in played}, min(word.row.day for word in played)
    return any(word.status in _CALLED_OFF and word.row.source not in scorers and word.row.day >= day for word in words)


def _voices(words: Sequence[Word]) -> int:
    """A source counts once, and so does a file."""
    if len(words) < 2:
        return len(words)
    return min(len({word.row.source for word in words}), len({word.file for word in words}))


def _add_details(verdict: Verdict, words: Sequence[Word], quorum: int) -> None:
    """The half-time score and the winner each need their own quorum, and no dissent."""
    for detail in ("half_time", "winner"):
        giving = [word for word in words if getattr(word, detail)]
        if len(giving) > 1 and len({getattr(word, detail) for word in giving}) > 1:
            verdict.contested = f"{verdict.contested} {detail}".strip()
        elif _voices(giving) >= quorum:
            setattr(verdict, detail, getattr(giving[0], detail))


def _obey(verdict: Verdict, ruling: Ruling, row: Row, played: list[Word], quorum: int) -> None:
    if not ruling.void and ruling.score is None:
        return
    verdict.finding = Finding.VOID if ruling.void else Finding.VERIFIED
    verdict.score, verdict.half_time, verdict.winner, verdict.contested, verdict.halted = ruling.score, None, "", "", ""
    if ruling.score is not None:
        _add_details(verdict, [word for word in played if word.score == ruling.score], quorum)
        verdict.half_time = ruling.half_time or verdict.half_time
        verdict.winner = ruling.winner or verdict.winner
        verdict.contested = " ".join(detail for detail in verdict.contested.split() if not getattr(ruling, detail))
        verdict.played = verdict.played or row.listing
