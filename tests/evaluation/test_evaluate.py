import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from sklearn import metrics

from ledger import LedgerError, stats
from tests.evaluation.simulated import Season
from tests.fictional import LATER, forecast, log, result, series, settle

LIVE = Season("2025-08-20")


def fill(book):
    log(book, *LIVE.forecasts())
    log(book, *LIVE.forecasts(LIVE.tempered(4)), model="m@2")
    book.backtest(LIVE.forecasts(), model="m@1")
    settle(book, *LIVE.results(), at=LATER)
    book.prices(LIVE.prices(), source="official", closing=True)
    return book


@pytest.fixture
def filled(book):
    return fill(book)


def test_figures_against_pandas_and_scikit_learn(filled):
    found = series(filled, model="m@1", track="prospective", by="competition")
    home, base = LIVE.outcome == 0, np.bincount(LIVE.outcome) / 120
    assert found["log_loss"] == pytest.approx(metrics.log_loss(LIVE.outcome, LIVE.truth))
    assert found["baseline"]["log_loss"] == pytest.approx(metrics.log_loss(LIVE.outcome, np.tile(base, (120, 1))))
    assert found["calibration"]["home"]["auc"] == pytest.approx(metrics.roc_auc_score(home, LIVE.truth[:, 0]))
    chances = np.sort(LIVE.truth[np.arange(120), LIVE.outcome])
    assert [call["chance"] for call in found["worst"] + found["best"]] == pytest.approx(
        [*chances[:5], *chances[:-6:-1]]
    )
    frame = filled.scores(model="m@1", track="prospective")
    for by, key in (("competition", frame["competition"]), ("month", frame["kickoff"].dt.strftime("%Y-%m"))):
        assert {each["name"]: each["rps"] for each in found["slices"][by]} == pytest.approx(
            frame.groupby(key)["rps"].mean().to_dict()
        )
    north = series(filled, model="m@1", track="prospective", competition="N")
    assert found["slices"]["competition"][0]["calibration"] == north["calibration"]
    assert [(each["name"], each["n"]) for each in found["slices"]["lead"]] == [
        ("3 to 7 days", 8),
        ("a week or more", 112),
    ]


def test_the_base_rate_comparison_is_the_same_from_sql_and_from_a_sample(filled):
    live, backtest = (series(filled, model="m@1", track=track)["vs_baseline"] for track in ("prospective", "backtest"))
    assert pd.Series(backtest)[["difference", "low", "high"]].tolist() == pytest.approx(
        [live["difference"], live["low"], live["high"]], abs=1e-6
    )


def test_an_overconfident_version_sounds_the_alarm_and_loses_to_its_predecessor(filled):
    found = series(filled, model="m@2")
    assert (found["drift"]["alarm"], found["judgement"]["fault"]) == (True, "overconfident")
    assert found["confident"]["n"] == (LIVE.tempered(4) >= 0.7).sum()
    (versus,) = filled.report().figures.versions
    assert versus == filled.compare("m@2", "m@1")
    expected = ttest_rel(stats.rps(LIVE.tempered(4), LIVE.outcome), stats.rps(LIVE.truth, LIVE.outcome))
    assert (versus.track, versus.low, versus.high) == (
        "prospective",
        *map(pytest.approx, expected.confidence_interval()),
    )
    assert versus.timeline[-1].high == pytest.approx(versus.sequential_high * 120)


@pytest.mark.parametrize(
    ("a", "choices", "hint"), [("m@1", {}, "Both are"), ("m@2", {"track": "backtest"}, "in common")]
)
def test_comparisons_that_are_refused(filled, a, choices, hint):
    with pytest.raises(LedgerError, match=hint):
        filled.compare(a, "m@1", **choices)


def test_both_databases_give_the_same_figures_twice(new_book, postgres_db):
    reports = [fill(new_book(db)).report(equal_count=True).to_dict() | {"ledger": None} for db in (None, postgres_db)]
    assert reports[0] == reports[1]


@pytest.mark.parametrize("scores", [[], [(1, 0)], [(1, 0)] * 3, [(1, 0), (0, 1), (0, 0)]])
@pytest.mark.parametrize("p", [(0.5, 0.3, 0.2), (1, 0, 0)])
def test_degenerate_records_give_strict_json(book, scores, p):
    rows = [forecast(p, home=f"Home {n}") for n in range(3)]
    log(book, *rows)
    book.backtest(rows, model="m")
    if scores:
        settle(book, *(result(score, home=f"Home {n}") for n, score in enumerate(scores)))
    found = book.report(by="month").to_dict()["series"][0]
    assert (found["brier"] is None, found["skill"] is None) == (not scores, len(set(scores)) < 2)
    assert found["calibration"]["home"]["slope"] is None
    assert found["judgement"]["verdict"] == ("miscalibrated" if found["impossible"] else "too few")
