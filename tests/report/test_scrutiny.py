from tests.fictional import LATER, forecast, log, result, settle


def test_the_first_screen_says_what_could_flatter(new_book):
    book = new_book()
    log(book, forecast(), forecast(home="Cedar"), forecast(home="Elm"))
    log(book, model="m@2")
    book.model("m@2", primary=True, parameters={"xi": 0.5}, revision="4f2a9c1")
    settle(book, result(), result((0, 1), home="Cedar"), result(home="Yew"), at=LATER)
    book.rule("Cedar", "Birch", "2025-08-16", void=True, reason="a <b>flood</b>")
    first, _, rest = book.report().to_markdown().partition("## Evidence")
    assert "self-timed" in first
    assert "Decided after kickoff: 1 ruling." in first
    assert "1 void, 1 overdue. Had they gone as badly as they could, its Brier score would be 0.7800." in first
    assert "Without what was decided after kickoff, the live Brier score is 0.6800." in first
    assert first.index("m@2 (primary)") < first.index("m@1")
    for words in ("is ruled void", r"a \<b\>flood", "xi=0.5", "4f2a9c1", "50.0%"):
        assert words in rest.partition("## Audit")[2]


def test_backtests_alone_make_no_claim_about_time(new_book):
    book = new_book()
    book.backtest([forecast()], model="m")
    assert "self-timed" not in book.report().to_markdown()
