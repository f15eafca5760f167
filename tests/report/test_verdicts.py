import subprocess
import sys
from dataclasses import replace

import pytest

from ledger.evaluation.figures import Drift
from ledger.report import notes
from ledger.report.comparisons import describe
from ledger.report.outline import Subject
from ledger.report.verdicts import QUESTIONS, answers
from ledger.stats import Comparison, Judgement

CALIBRATED, BASE_RATE, MARKET, HELD_UP, ENOUGH = QUESTIONS


def changed(subject, **changes):
    return replace(subject, series=(replace(subject.lead, **changes), *subject.series[1:]))


@pytest.mark.parametrize(
    ("judged", "fault", "verdict", "words"),
    [
        ("too few", None, "Too few to say", "at least 30 matches"),
        ("consistent", None, "No fault found", "not proof"),
        ("doubtful", "underconfident", "In doubt", "too cautious. The test holds for one look"),
        ("miscalibrated", "overconfident", "No", "overconfident"),
    ],
)
def test_calibration(subject, judged, fault, verdict, words):
    answer = answers(changed(subject, judgement=Judgement(judged, fault, 0.01, 0)))[CALIBRATED]
    assert answer.verdict == verdict
    assert words in answer.reason


def test_a_bias_is_not_called_confidence(subject):
    calibration = subject.lead.calibration | {"draw": replace(subject.lead.calibration["draw"], bias=-0.2)}
    alarm, judgement = Drift(True, 21, 20, "2025-01-04", None), Judgement("miscalibrated", "biased", 0.001, 0)
    reason = answers(changed(subject, calibration=calibration, judgement=judgement, drift=alarm))[CALIBRATED].reason
    assert "sounded on 2025-01-04" in reason
    assert "“draw” happened 20.0 percentage points less often" in reason
    assert "confident" not in reason


@pytest.mark.parametrize(
    ("difference", "judged", "verdict", "words"),
    [
        (-0.03, "better", "Yes", "RPS is 0.0300 better than"),
        (0.03, "worse", "No, worse", "RPS is 0.0300 worse than"),
        (0.001, "undecided", "Undecided", "Luck could explain that"),
        (-0.02, "undecided", "Undecided", "would pass a one-off test"),
        (1e-6, "undecided", "Undecided", "under 0.0001 worse"),
    ],
)
def test_comparisons(subject, difference, judged, verdict, words):
    found = Comparison(380, difference, difference - 0.01, difference + 0.01, -1, 1, judged, None)
    given = answers(changed(subject, vs_baseline=found, vs_market=replace(subject.lead.vs_market, **vars(found))))
    for question in (BASE_RATE, MARKET):
        assert given[question].verdict == verdict
        assert words in given[question].reason


@pytest.mark.parametrize(
    ("judged", "gap", "verdict", "words"),
    [
        ("overstated", 0.03, "No", "0.0300 worse than the backtest’s. The backtest flattered"),
        ("understated", -0.03, "Yes, and more", "0.0300 better"),
        ("undecided", 0.01, "Undecided", "Only a gap over 0.0200"),
        ("confounded", 0.01, "Cannot tell", "without prices"),
        ("confounded", None, "Cannot tell", "too few"),
        ("leaky", 0.01, "Leaky backtest", "no yardstick"),
    ],
)
def test_the_gap(subject, judged, gap, verdict, words):
    answer = answers(replace(subject, gap=replace(subject.gap, verdict=judged, gap=gap, detectable=0.02)))[HELD_UP]
    assert answer.verdict == verdict
    assert words in answer.reason


def test_one_track_has_nothing_to_hold_up_to(subject):
    assert [answers(Subject((each,), None))[HELD_UP].verdict for each in subject.series] == [
        "No backtest",
        "No live record",
    ]


def test_enough_data_names_what_is_still_open(subject):
    waiting = replace(subject.lead.vs_market, verdict="undecided", needed=1449)
    assert "the market (about 1,400 more matches)" in answers(changed(subject, vs_market=waiting))[ENOUGH].reason
    settled = changed(subject, vs_market=None, vs_baseline=None, judgement=Judgement("consistent", None, 0.5, 0))
    assert answers(replace(settled, gap=None))[ENOUGH].verdict == "Yes"


def test_a_record_with_leaks_earns_no_praise(subject):
    leaky = changed(subject, leaks=3)
    assert answers(subject)[CALIBRATED].tone == "good"
    assert answers(leaky)[CALIBRATED].verdict == "Unsafe: leaks"
    assert next(notes.warnings(leaky)).startswith("Leak: 3 live forecasts")


def test_a_replay_that_beats_its_live_forecasts_is_a_warning(subject):
    replay = Comparison(50, -0.02, -0.03, -0.01, None, None, "better", None)
    assert list(notes.warnings(subject)) == []
    assert "seen something" in next(notes.warnings(replace(subject, gap=replace(subject.gap, replay=replay))))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"verdict": "better", "track": "backtest"}, ["a@1 is better than b@1", "−0.0200 to −0.0100", "for one look"]),
        ({"verdict": "undecided", "needed": 260}, ["not mean that they are equal", "−0.0400 to +0.0100", "about 260"]),
        ({"n": 0, "difference": None}, ["no scored match in common"]),
        ({"n": 1, "low": None, "high": None, "track": "backtest"}, ["over 1 match.", "too few"]),
    ],
)
def test_describe(subject, changes, words):
    intervals = {"low": -0.02, "high": -0.01, "sequential_low": -0.04, "sequential_high": 0.01}
    text = describe(replace(subject.lead.vs_market, a="a@1", b="b@1", **intervals | changes))
    assert [each for each in words if each not in text] == []


def test_json_and_describe_need_no_drawing_or_templates():
    code = "import sys, ledger.report.comparisons; print({'jinja2', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
