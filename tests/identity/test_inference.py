from datetime import UTC, datetime, timedelta
from itertools import permutations
from random import Random

import pytest

from ledger.identity.inference import infer
from ledger.identity.names import Names
from ledger.records import Listing
from tests.fictional import LATER, forecast, log, result, settle, states


def league(seed, rounds=14, teams=8):
    """(day, home, away) for a round robin whose rounds spread over three days."""
    random = Random(seed)
    order = random.sample(range(teams), teams)
    for week in range(rounds):
        turn = week % (teams - 1)
        circle = order[:1] + order[1 + turn :] + order[1 : 1 + turn]
        for n in range(teams // 2):
            pair = circle[n], circle[-1 - n]
            yield 7 * week + random.randrange(3), *(pair[::-1] if week % 2 else pair)


def listings(matches, spell):
    return [Listing("", spell(home), spell(away), day, day + 1, day) for day, home, away in matches]


def inferred(ours, theirs, refuted=frozenset()):
    return infer(listings(ours, "Ours {}".format), listings(theirs, "Theirs {}".format), Names(), refuted)


@pytest.mark.parametrize("seed", range(20))
def test_every_name_is_found_despite_moved_matches(seed):
    matches = list(league(seed))
    moved = [(day + 2 * (n % 9 == 0), *teams) for n, (day, *teams) in enumerate(matches)]
    assert inferred(moved, matches) == ({f"Ours {n}": f"Theirs {n}" for n in range(8)}, True)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("rounds", [1, 2, 5, 14])
def test_another_league_on_the_same_weekends_is_never_tied(seed, rounds):
    assert inferred(list(league(seed, rounds, 16)), list(league(seed + 100, rounds, 16))) == ({}, None)


def test_lone_matches_that_share_days_prove_nothing():
    matches = [(n, 2 * n, 2 * n + 1) for n in range(30)]
    assert inferred(matches, matches) == ({}, None)


def test_a_second_spelling_in_one_file():
    matches = list(league(1))
    theirs = listings(matches, str)
    ours = theirs[:28] + listings(matches[28:], lambda n: "Three" if n == 3 else str(n))
    assert infer(ours, theirs, Names(), frozenset()).teams == {"Three": "3"}


def rows(make, spell, competition, seed=1, **more):
    start = datetime(2025, 8, 16, 14, tzinfo=UTC)
    return [
        make(kickoff=start + timedelta(days=day), home=spell(home), away=spell(away), competition=competition, **more)
        for day, home, away in league(seed)
    ]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_arrival_does_not_matter(new_book, order):
    book = new_book(quorum=2)
    book.set_clock(LATER)
    writes = [
        lambda: book.backtest(rows(forecast, "Mine {}".format, "Top Flight"), model="m"),
        lambda: book.results(rows(result, "Club {}".format, "N1", season="2025"), source="official"),
        lambda: book.results(rows(result, "FC {}".format, "North"), source="second"),
    ]
    for n in order:
        writes[n]()
    assert states(book) == {"scored": 56}
    assert len(book.aliases()) == 18
    assert book.verify()


def test_an_inferred_alias_can_be_revoked_for_good(book):
    log(book, *rows(forecast, lambda n: f"Club {n}" if n else "Nil", "North"))
    played = rows(result, "Club {}".format, "North")
    assert "Nil is Club 0" in str(settle(book, *played[:-1], at=LATER))
    (alias,) = book.aliases()
    book.retract(alias.entry, reason="another club")
    settle(book, *played, at=LATER)
    assert (book.aliases(), states(book)) == ([], {"scored": 42, "overdue": 14})


def test_leagues_in_a_file_that_names_no_competition(book):
    log(book, *rows(forecast, "Mine {}".format, ""), *rows(forecast, "Abroad {}".format, "", seed=2))
    settle(book, *rows(result, "Club {}".format, "North"), at=LATER)
    assert states(book) == {"scored": 56, "overdue": 56}


def test_the_same_clubs_in_another_competition_are_kept_apart(book):
    men = rows(result, "Club {}".format, "Men")
    women = rows(forecast, "Club {}".format, "Women", seed=5)
    shared_day = {key: men[0][key] for key in ("kickoff", "home", "away")}
    log(book, *women[4:], women[0] | shared_day)
    settle(book, *men, at=LATER)
    assert [str(alias) for alias in book.aliases()] == ["Women is not Men"]
    assert "scored" not in states(book)
