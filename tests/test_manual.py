"""The manual says what the product does. `python -m tests.test_manual` writes docs/commands.md again."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import pytest

from ledger import Ledger, Report
from ledger.backtesting.recalibrating import Recalibration
from ledger.cli import main
from ledger.evaluation import figures
from ledger.evaluation.forecasts import Forecast
from ledger.ingest.receipts import Receipt
from ledger.ingest.sources import Source
from ledger.ingest.syncing import Synced
from ledger.proof.exports import Manifest
from ledger.proof.verification import Verification
from ledger.publish.site import Site
from ledger.routine.status import Item, Status
from ledger.routine.story import Story
from ledger.witnesses import Checkpoint
from tests import manual
from tests.authority import Authority

DOCS = manual.ROOT / "docs"
PAGES = ["README.md", *sorted(path.relative_to(manual.ROOT).as_posix() for path in DOCS.rglob("*.md"))]
RESULTS = [
    Receipt,
    Synced,
    Status,
    Item,
    Forecast,
    Story,
    Recalibration,
    Source,
    Checkpoint,
    Verification,
    Manifest,
    Site,
]
REFERENCE = """# Commands

<!-- Made from --help by: python -m tests.test_manual -->

The exit status is 0 when done, 1 when refused or when a check fails, and 2 for wrong usage. Data goes to standard
output; messages and progress go to standard error. `--db`, `--now` and `--confirm-date` come before the command.
"""


def helps(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    title = context.command_path.removeprefix("forecast-ledger ")
    yield f"\n## {title}\n\n```text\n{command.get_help(context)}\n```\n"
    for each in sorted(getattr(command, "commands", ())):
        yield from helps(command.commands[each], each, context)


def reference():
    return REFERENCE + "".join(helps(main, "forecast-ledger"))


def commands(block):
    """Each command's words, the file that takes its output, and its exit status."""
    for line in block.replace("\\\n", "").splitlines():
        if line.startswith("forecast-ledger "):
            words, _, target = re.sub(" >> ", " > ", line).partition(" > ")
            yield shlex.split(words, comments=True)[1:], target, int("# exits with 1" in line)


def shell(run, block):
    printed = ""
    for words, target, status in commands(block):
        done = run(*words, status=status)
        if target:
            Path(target).write_text(done.stdout)
        else:
            printed += done.output
    return printed


def quotes(quoted, printed):
    """Whether these are whole lines of the output, where `...` is any text."""
    pattern = re.escape(quoted).replace(re.escape("\n...\n"), r"\n(?:.*\n)*?").replace(re.escape("..."), ".*")
    return re.search(f"(?m)^{pattern}", printed)


def table(name, header, days, cells):
    Path(name).write_text(
        f"kickoff,home,away,{header}\n{datetime.now(UTC) + timedelta(days):%FT%TZ},Ash,Birch,{cells}\n"
    )


def test_the_tutorial(run, capsys):
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)
    offline, _ = manual.text("docs/tutorial.md").split("## Start a real ledger")
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", offline):
        if language == "sh":
            printed = shell(run, block)
        elif language == "python":
            exec(block, {})
            printed = capsys.readouterr().out
        elif language == "csv":
            assert Path("friday.csv").read_text().startswith(block)
        else:
            assert quotes(block, printed), f"{block}\nis not in\n{printed}"
    published = Path("site/forecasts.csv")
    published.write_bytes(published.read_bytes().replace(b"0.82", b"0.92"))
    assert "forecasts.csv" in run("verify", "site", status=1).output


def test_the_readme(run):
    table("walkforward.csv", "p_home,p_draw,p_away", -30, "0.5,0.3,0.2")
    table("friday.csv", "p_home,p_draw,p_away", 1, "0.5,0.3,0.2")
    for name in ("E0.csv", "train.csv"):
        table(name, "home_goals,away_goals", -30, "2,0")
    assert "1 prospective forecast" in shell(run, "".join(manual.blocks("README.md", "sh")))
    exec(*manual.blocks("README.md", "python"), {})
    assert all("0.380" in Path(page).read_text(encoding="utf-8") for page in ("report.html", "site/index.html"))


@pytest.mark.skipif(os.name == "nt", reason="the job is a bash script")
def test_the_scheduled_job_goes_on_after_a_failure(run, without):
    if not shutil.which("openssl"):
        without("the stamping authority needs openssl")
    for name, language in (("daily.sh", "bash"), ("forecast.py", "python")):
        Path(name).write_text(*manual.blocks("docs/scheduling.md", language))
    Path("my_model.py").write_text("def predict(home, away): return {'1x2': (0.5, 0.3, 0.2)}")
    Path("site/.git").mkdir(parents=True)
    Path("site/.nojekyll").touch()
    table("train.csv", "home_goals,away_goals", 1, ",")
    programs = 'python() { "$PYTHON" "$@"; }; forecast-ledger() { python -m ledger "$@"; }; . ./daily.sh'
    with Authority("authority") as authority:
        run("init")
        run("source", "add", "league", "--url", authority.url)  # It answers no GET, so the sync fails.
        run("results", "train.csv", "--source", "league")
        run("stamp", "--tsa", authority.url, "--remember")
        settings = {"PYTHON": sys.executable, "PYTHONPATH": str(manual.ROOT), "LEDGER_CA": str(authority.root)}
        done = subprocess.run(
            ["bash", "-c", programs, "daily.sh"], env=os.environ | settings, capture_output=True, text=True
        )
    assert (done.returncode, re.findall("Failed: (.*)", done.stderr)) == (1, ["forecast-ledger sync"])
    assert "Stamped: Test Stamps" in done.stdout
    assert "1 forecast of days not yet played" in run("verify", "site", "--ca", authority.root).stdout
    assert Path("site/.git").is_dir()


@pytest.mark.parametrize("page", PAGES)
def test_every_command_shown_is_well_formed(page):
    for words, *_ in commands("".join(manual.blocks(page, "sh"))):
        command, context = main, None
        while isinstance(command, click.Group):
            context = click.Context(command, context, **command.context_settings)
            name, *words = command.make_parser(context).parse_args(words)[1]
            command = command.commands[name]
        command.make_context(name, words, context)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", manual.text(page)):
        target = (manual.ROOT / page).parent / name if name else manual.ROOT / page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", manual.text(target))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert [path.name for path in DOCS.glob("*.md") if f"](docs/{path.name}) |" not in manual.text("README.md")] == []


def test_the_command_reference_is_current():
    assert manual.text("docs/commands.md") == reference(), "Run: python -m tests.test_manual"


@pytest.mark.parametrize(("kind", "heading"), [(Ledger, "`Ledger`"), (Report, "Reports")])
def test_the_api_reference_has_every_method(kind, heading):
    section = manual.text("docs/api.md").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    shown = dict(re.findall(r"`(?:Ledger\.)?(\w+)\((.*?)\)`", section))
    for name, member in inspect.getmembers(kind):
        if isinstance(member, property):
            assert f"`{name}`" in section
        elif callable(member) and not name.startswith("_"):
            named = {
                each.name for each in inspect.signature(member).parameters.values() if each.kind != each.VAR_KEYWORD
            }
            assert named - {"self"} <= set(re.findall(r"\w+", shown[name])), name


@pytest.mark.parametrize(
    "kind", [*RESULTS, *filter(is_dataclass, vars(figures).values())], ids=lambda kind: kind.__name__
)
def test_the_api_reference_has_every_field(kind):
    if kind is not figures.Corp:  # It is only drawn.
        (shown,) = re.findall(rf"\| `{kind.__name__}` \| ([^|\n]*)", manual.text("docs/api.md"))
        own = [
            each.name for each in fields(kind) if each.name in kind.__annotations__ and each.metadata.get("json", True)
        ]
        assert re.findall(r"`(\w+)`", shown) == own


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(reference(), encoding="utf-8", newline="\n")
