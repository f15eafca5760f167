import pytest

from ledger.identity.meetings import Row
from ledger.records import Listing
from ledger.settlement.verdicts import Word, decide


def words(*said):
    """Each is "SOURCE STATUS [SCORE] [+DAYS]", from a file of its own."""
    made = []
    for entry, text in enumerate(said):
        source, status, *rest = text.split()
        day = int(rest.pop()) if rest and rest[-1].startswith("+") else 0
        row = Row(entry, source, Listing("", "Ash", "Birch", day, day, day), "ash", "", day)
        made.append(Word(entry, row, entry, status, "", tuple(map(int, rest[0].split("-"))) if rest else None, None))
    return made


@pytest.mark.parametrize(
    ("said", "quorum", "finding", "score"),
    [
        (["a scheduled", "a postponed"], 1, "open", None),
        (["a finished 1-0"], 1, "verified", (1, 0)),
        (["a finished 1-0", "a finished 1-0"], 2, "unverified", None),
        (["a finished 1-0", "b finished 1-0"], 2, "verified", (1, 0)),
        (["a finished 1-0", "b finished 1-0", "c finished 2-0"], 2, "disputed", None),
        (["a finished 1-0", "b finished 2-0", "a finished 2-0"], 1, "verified", (2, 0)),
        (["a finished 1-0", "a cancelled"], 1, "verified", (1, 0)),
        (["a cancelled"], 1, "void", None),
        (["a abandoned", "b finished 1-0"], 1, "disputed", None),
        (["a abandoned", "b finished 1-0 +1"], 1, "verified", (1, 0)),
        (["a awarded 0-3"], 1, "void", None),
        (["a awarded 0-3", "b finished 1-1"], 1, "verified", (1, 1)),
        (["a finished 0-3", "a awarded 0-3"], 1, "void", None),
        (["a looks_awarded 0-2"], 1, "disputed", None),
        (["a looks_awarded 0-2", "b finished 1-1"], 1, "verified", (1, 1)),
        (["a finished 1-1", "a looks_awarded 0-2"], 1, "verified", (1, 1)),
        (["a looks_awarded 0-2", "b awarded 0-2"], 1, "void", None),
    ],
)
def test_findings(said, quorum, finding, score):
    verdict = decide(words(*said), [], quorum)
    assert (verdict.finding, verdict.score) == (finding, score)


def test_one_file_is_one_voice():
    said = [word._replace(file=7) for word in words("a finished 1-0", "b finished 1-0")]
    assert decide(said, [], 2).finding == "unverified"


def test_sources_can_agree_on_the_score_and_differ_on_half_time():
    a, b = words("a finished 1-0", "b finished 1-0")
    verdict = decide([a._replace(half_time=(0, 0)), b._replace(half_time=(1, 0), winner="home")], [], 1)
    assert (verdict.score, verdict.half_time, verdict.contested, verdict.winner) == ((1, 0), None, "half_time", "home")
