"""The code blocks of the README and the docs, so that tests can run them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text(page))
