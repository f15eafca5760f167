"""The three providers of JSON, on fictional replies of the real shapes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.errors import InputError
from ledger.records import Status

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def sides(score):
    return dict(zip(("home", "away"), score or (None, None), strict=True))


def total(*scores):
    return tuple(map(sum, zip(*filter(None, scores), strict=True))) or None


def api(score=None, extra=None, pens=None, *, status=None, teams=("Ash", "Birch"), day="2024-03-05", **league):
    short = status or ("PEN" if pens else "AET" if extra else "FT")
    return {
        "fixture": {"date": f"{day}T20:00:00+00:00", "status": {"short": short}},
        "league": {"name": "Cup", "country": "World", "season": 2023, "round": "Semi-finals", **league},
        "teams": sides([{"name": name} for name in teams]),
        "goals": sides(total(score, extra)),
        "score": {"fulltime": sides(score), "extratime": sides(extra), "penalty": sides(pens)},
    }


def org(score=None, extra=None, pens=None, *, status="FINISHED", teams=("Ash", "Birch"), day="2024-03-05"):
    periods = {"regularTime": sides(score), "extraTime": sides(extra), "penalties": sides(pens)} if extra else {}
    duration = "PENALTY_SHOOTOUT" if pens else "EXTRA_TIME" if extra else "REGULAR"
    return {
        "area": {"name": "Italy"},
        "competition": {"name": "Cup"},
        "season": {"startDate": "2023-08-01", "endDate": "2024-05-30"},
        "utcDate": f"{day}T20:00:00Z",
        "status": status,
        "stage": "SEMI_FINALS",
        "homeTeam": {"name": teams[0]},
        "awayTeam": {"name": teams[1]},
        "score": {"duration": duration, "fullTime": sides(total(score, extra, pens)), **periods},
    }


def opened(score=None, extra=None, pens=None, *, teams=("Ash", "Birch"), day="2024-03-05", **others):
    periods = {"ft": score, "et": extra and total(score, extra), "p": pens}
    listed = {"round": "Semi-finals", "date": day, "time": "23:00 UTC+3", "team1": teams[0], "team2": teams[1]}
    return listed | {"score": {name: goals for name, goals in periods.items() if goals}} | others


WRAPPERS = {
    api: lambda items: {"get": "fixtures", "errors": [], "response": items},
    org: lambda items: {"resultSet": {}, "matches": items},
    opened: lambda items: {"name": "Cup 2023/24", "matches": items},
}
each_provider = pytest.mark.parametrize("make", WRAPPERS)


def reply(make, *items):
    return json.dumps(WRAPPERS[make](list(items)))


goals = st.tuples(st.integers(0, 5), st.integers(0, 5))


@each_provider
@seeded
@given(score=goals, extra=st.none() | goals, pens=st.none() | goals.filter(lambda p: p[0] != p[1]))
def test_the_periods_are_kept_apart(read, make, score, extra, pens):
    extra = extra or (pens and (0, 0))
    (result,) = read.results(reply(make, make(score, extra, pens))).results
    assert result.listing.when == "2024-03-05T20:00:00Z"
    assert result[1:6] == (Status.FINISHED, score, None, extra and total(score, extra), pens)


def paths(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from paths(inner)


@each_provider
@settings(seeded, max_examples=150)
@given(data=st.data(), junk=st.sampled_from([None, "", "x", -1, 1.5, True, [], [None], [1, 2, 3], {}, {"a": [1]}]))
def test_a_damaged_reply_is_read_or_refused(read, make, data, junk):
    whole = json.loads(reply(make, make((1, 1), (0, 0), (4, 3))))
    places = list(paths(whole))
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = junk
    try:
        results = read.results(json.dumps(whole)).results
    except InputError:
        return
    assert {result.score for result in results} <= {(1, 1), None}


@pytest.mark.parametrize(
    ("make", "written", "status"),
    [
        (api, "2H", Status.IN_PLAY),
        (api, "PST", Status.POSTPONED),
        (api, "INT", Status.SUSPENDED),
        (api, "ABD", Status.ABANDONED),
        (api, "Canc", Status.CANCELLED),
        (api, "WO", Status.AWARDED),
        (org, "PAUSED", Status.IN_PLAY),
        (org, "SUSPENDED", Status.SUSPENDED),
        (org, "AWARDED", Status.AWARDED),
        (opened, "abandoned", Status.ABANDONED),
        (opened, "awarded", Status.AWARDED),
    ],
)
def test_only_an_awarded_match_keeps_an_unfinished_score(read, make, written, status):
    (result,) = read.results(reply(make, make((3, 0), status=written))).results
    assert (result.status, result.score) == (status, (3, 0) if status is Status.AWARDED else None)


@each_provider
def test_an_unknown_status_is_refused(read, make):
    assert "match 1: 'ODD' is not a status" in read.problems(reply(make, make(status="ODD")), "results")[0]


@pytest.mark.parametrize(
    ("make", "item"), [(api, api(status="TBD")), (org, org(status="SCHEDULED")), (opened, opened(time="15:00"))]
)
def test_a_placeholder_or_zoneless_time_leaves_the_date(read, make, item):
    assert read.results(reply(make, item), ledger_tz="Europe/London").results[0].listing.when == "2024-03-05"


def test_openfootballs_local_times_take_the_given_zone(read):
    (result,) = read.results(reply(opened, opened(time="15:00")), tz="Europe/Rome").results
    assert result.listing.when == "2024-03-05T14:00:00Z"


@pytest.mark.parametrize("name", [None, "W101", "1A", "3A/B/C", "Winner Group A", "UEFA Path D winner"])
def test_unknown_teams_are_counted(read, name):
    found = read.results(reply(opened, opened(teams=("Ash", name))))
    assert found.results == []
    assert "matches left out, as their teams are not yet known: 1" in found.reading.notes


@each_provider
def test_a_reply_with_no_matches_says_so(read, make):
    assert "it lists no matches" in read.results(reply(make)).reading.notes


@pytest.mark.parametrize(
    "body",
    [{"errors": {"requests": "Limit reached"}, "response": []}, {"message": "Limit reached", "errorCode": 429}],
)
def test_an_error_is_refused_in_the_providers_words(read, body):
    assert "Limit reached" in read.problems(json.dumps(body), "results")[0]


@each_provider
def test_results_are_not_forecasts(read, make):
    assert "results FILE --source" in read.problems(reply(make, make((1, 0))))[0]


@pytest.mark.parametrize(
    ("make", "item", "named"),
    [
        (api, api((1, 0), name="Serie A", country="Brazil"), ("Brazil Serie A", "2023")),
        (org, org((1, 0)), ("Italy Cup", "2023-24")),
        (opened, opened((1, 0)), ("Cup", "2023-24")),
    ],
)
def test_the_competition_has_its_country_and_not_its_season(read, make, item, named):
    listing = read.results(reply(make, item)).results[0].listing
    assert (listing.competition, listing.season) == named


@pytest.mark.parametrize("score", [{"score": [2, 1]}, {"score1": 2, "score2": 1}])
def test_openfootballs_older_form(read, score):
    match = {"date": "2014-07-13", "team1": {"name": "Ash"}, "team2": {"name": "Birch"}, **score}
    content = json.dumps({"name": "World Cup 2014", "rounds": [{"name": "Final", "matches": [match]}]})
    (result,) = read.results(content).results
    assert str(result.listing) == "Ash v Birch, 2014-07-13 (World Cup)"
    assert (result.score, result.winner, result.listing.neutral) == ((2, 1), "home", True)


def test_a_score_known_only_after_extra_time_is_left_out(read):
    found = read.results(reply(opened, opened() | {"score": {"et": [2, 1]}}))
    assert "matches left out, as they have no score after 90 minutes: 1" in found.reading.notes


def test_a_full_time_score_that_includes_extra_time_is_held(read):
    item = api((1, 1), (1, 0))
    item["score"]["fulltime"] = item["goals"]
    assert read.results(reply(api, item)).results[0].status is Status.LOOKS_AWARDED


FIRST = {"teams": ("Birch", "Ash"), "day": "2020-02-20"}
SECOND = {"day": "2020-03-05"}
UEFA = {"name": "UEFA Champions League"}
LEAGUE = {"round": "Regular Season - 3"}


@pytest.mark.parametrize(
    ("items", "winners"),
    [
        ([api((3, 0), **FIRST), api((1, 0), **SECOND)], [None, "away"]),
        ([api((2, 1), **FIRST, **UEFA), api((1, 0), **SECOND, **UEFA)], [None, "home"]),
        ([api((2, 1), **FIRST, **UEFA), api((1, 0), **UEFA)], [None, None]),
        ([api((2, 1), **FIRST), api((1, 0), **SECOND)], [None, None]),
        ([api((2, 1), **FIRST), api(status="NS")], [None, None]),
        ([api((3, 0), status="AWD", **FIRST), api((1, 0))], [None, None]),
        ([api((3, 0), (0, 2))], ["away"]),
        ([api((1, 0), (0, 0), (2, 4))], ["away"]),
        ([api((1, 0))], [None]),
        ([api((1, 0), name="World Cup")], ["home"]),
        ([api((1, 0), name="World Cup", round="Group A - 1")], [None]),
        ([api((1, 0), round="Final", **UEFA)], ["home"]),
        ([api((1, 0)), api(status="NS", teams=("Elm", "Ash"), day="2024-04-01", round="Final")], ["home", None]),
        ([api((1, 1), None, (4, 3), **LEAGUE)], [None]),
        ([api((3, 0), **FIRST, **LEAGUE), api((1, 0), **LEAGUE)], [None, None]),
        ([api((1, 1), None, (4, 3), name="Major League Soccer", round="MLS Cup - Round 1")], [None]),
    ],
    ids=[
        *("aggregate", "away goals", "after away goals", "unknown tie-break", "first leg", "awarded first leg"),
        *("extra time", "shoot-out", "perhaps a leg", "tournament", "group", "one-off final", "plays the next round"),
        *("league shoot-out", "league pairing", "best of three"),
    ],
)
def test_who_went_through_is_given_only_when_certain(read, items, winners):
    assert [result.winner for result in read.results(reply(api, *items)).results] == winners


@pytest.mark.parametrize(("name", "neutral"), [("Final", True), ("Semi-finals", False)])
def test_a_one_off_final_is_neutral(read, name, neutral):
    assert read.results(reply(api, api((1, 0), round=name, **UEFA))).results[0].listing.neutral is neutral
