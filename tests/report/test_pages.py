import html
import re
from dataclasses import replace

import pytest

from ledger.report import Report, pages
from ledger.report.outline import MOST_DETAILED, outline
from tests.fictional import FRIDAY, MONDAY, forecast, log, result, settle


def words(page):
    """What a reader sees of a page."""
    return " ".join(html.unescape(re.sub(r"(?s)<head>.*</head>|<[^>]*>", " ", page)).split())


def both(figures):
    return words(pages.html(figures, plots=False)), pages.markdown(figures)


def first_screen(text):
    return text.partition("Evidence")[0]


def test_markdown_has_every_figure_of_the_page(figures):
    page = re.sub("(?s)<figure>.*?</figure>", "", pages.html(figures, plots=False))
    numbers = re.compile(r"[−+]?\d+\.\d+%?")
    assert numbers.findall(words(page)) == numbers.findall(pages.markdown(figures))


def test_every_brier_score_is_printed_however_crowded(crowded):
    series = tuple(replace(each, brier=0.9 + n / 10_000) for n, each in enumerate(crowded.series))
    for text in both(replace(crowded, series=series)):
        assert [each for each in series if f"{each.brier:.4f}" not in text] == []
        assert f"only {MOST_DETAILED} of its 40 sections have plots" in text
    assert [each.lead.market for each in outline(crowded).detailed] == ["1x2"] * MOST_DETAILED


def test_live_records_and_main_markets_come_first(figures):
    series = [each for each in figures.series if (each.model, each.track) != ("bold", "prospective")]
    found = outline(replace(figures, series=tuple(series[::-1]))).subjects
    assert [each.short_title for each in found] == ["steady@1, 1x2", "steady@1, ou2.5", "bold@1, 1x2", "bold@1, ou2.5"]
    assert [each.lead.track for each in found] == ["prospective"] * 2 + ["backtest"] * 2


def test_the_first_screen_owns_up(small):
    lost = {"late": 1, "void": 2, "disputed": 3, "overdue": 4, "retracted": 5}
    series = tuple(replace(each, private=True, counts=each.counts | lost) for each in small.series)
    method = replace(small.method, filters={"since": "2024-01-01"})
    for text in map(first_screen, both(replace(small, series=series, method=method))):
        assert "live record: 1 late, 2 void, 3 disputed, 4 overdue, 5 retracted" in text
        assert "Filters in force: since 2024-01-01" in text
        assert "Simulated ledger" in text
        assert "(ou2.5), private" in text
        assert "ROI" not in text


def test_a_real_public_ledger_is_not_marked(small):
    for text in both(replace(small, ledger=replace(small.ledger, simulated=False))):
        assert not re.search("simulated|private", first_screen(text), re.IGNORECASE)


def test_a_gap_with_a_private_backtest_is_marked(small):
    series = tuple(replace(each, private=each.track == "backtest") for each in small.series)
    live, backtest = outline(replace(small, series=series, gaps=(replace(small.gaps[0], private=True),))).subjects
    assert (live.title, backtest.gap) == ("steady@1: total goals (ou2.5), with a private backtest", None)


def test_ece_comes_with_its_floor_and_roi_with_clv(figures):
    heads = [line for line in pages.markdown(figures).splitlines() if line.startswith("| Track")]
    for figure, companion in (("ECE", "ECE floor"), ("ROI", "CLV")):
        assert {companion in head for head in heads if figure in head} == {True}


def test_bets_at_unproven_prices_are_labelled(small):
    live = outline(small).subjects[0].lead
    value = replace(live.value, bets=10, attainable=replace(live.value.attainable, bets=4))
    text = pages.markdown(replace(small, series=(replace(live, value=value),)))
    assert "| live | attainable | 4 |" in text
    assert "| live | all, 6 hypothetical | 10 |" in text


def test_names_stay_text(new_book):
    book, team = new_book(), '"><img src=x> $x^$ | [a](b) 日本'
    for version in "12":
        log(book, forecast(home=team, competition="<i>cup</i>"), model=f"<b>*m*</b>@{version}")
    settle(book, result(home=team, competition="<i>cup</i>"))
    page, markdown = book.report().to_html(), book.report().to_markdown()
    assert not re.search("<img src=x|<b>|<i>", page)
    assert team in words(page)
    assert r"\>\<img src=x\> \$x^\$ \| \[a\](b) 日本" in markdown
    assert not re.search(r"(?<!\\)<|(?<!\\)\*m", markdown)


@pytest.mark.parametrize(
    ("p", "played", "sentence"),
    [
        ([], 0, "There are no forecasts to report"),
        ([(0.5, 0.3, 0.2)], 0, "none scored yet"),
        ([(0.5, 0.3, 0.2)], 1, "With 1 match scored"),
        ([(0.5, 0.3, 0.2)] * 40, 40, "Every scored match had the same outcome"),
        ([(1, 0, 0)] * 40, 40, "Brier score 0.0000"),
        ([(0, 0, 1), (1, 0, 0)], 2, "1 live forecast gave no chance at all"),
    ],
)
def test_thin_records_get_a_sentence(new_book, p, played, sentence):
    book = new_book()
    teams = [{"home": f"Home {n}", "away": f"Away {n}"} for n in range(len(p))]
    if p:
        log(book, *(forecast(each, **sides) for each, sides in zip(p, teams, strict=True)), at=FRIDAY)
    if played:
        settle(book, *(result(**sides) for sides in teams), at=MONDAY)
    report = book.report(by="month")
    for text in (words(report.to_html()), report.to_markdown()):
        assert sentence in text
        assert not re.search(r"\b(None|nan|inf)\b", text)


def test_a_series_without_calibration_or_rps(small):
    bare = {"calibration": {}, "rps": None, "skill": None, "vs_baseline": None, "vs_market": None, "value": None}
    series = tuple(replace(each, market="score", metric="brier", **bare) for each in small.series)
    text = words(pages.html(replace(small, series=series, gaps=())))
    assert "Calibration is not measured for this market" in text
    assert not re.search(r"\b(None|nan)\b", text)


def test_a_page_without_plots_is_the_blanked_page(small):
    page = pages.html(small)
    assert page.count("data:image/svg+xml;base64,") == 4
    assert page == pages.html(small)
    assert pages.blanked(page) == pages.html(small, plots=False)


def test_navigation(small):
    page = pages.html(small, plots=False, nav=[("Q&A", "a.html?x=1&y=2")])
    assert '<a href="a.html?x=1&amp;y=2">Q&amp;A</a>' in page


def test_a_notebook_gets_a_frame_and_nothing_else(small):
    framed = re.fullmatch(r'<iframe [^<>]*srcdoc="([^<>"]*)"></iframe>', Report(small)._repr_html_())
    assert "steady@1" in words(html.unescape(framed[1]))


@pytest.mark.parametrize(
    ("count", "expected"), [(1, "steady@1 (private) is better"), (5, "steady@1 (private) − old@1")]
)
def test_versions_are_compared_in_words_or_in_a_table(small, count, expected):
    live = replace(outline(small).subjects[0].lead, private=True)
    versus = replace(live.vs_market, a="steady@1", b="old@1", verdict="better")
    for text in both(replace(small, series=(live,), versions=(versus,) * count)):
        assert expected in text
