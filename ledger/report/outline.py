"""What a report is about, in the order in which it is told."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ledger.evaluation.figures import Figures, Gap, SeriesFigures, Versus
from ledger.report.phrases import TRACKS, market_name

MOST_CARDS = 4
"""With more versions than this, the first screen is a table."""

MOST_DETAILED = 8
"""How many subjects get plots and long tables."""

_MARKETS = ("1x2", "ou2.5", "btts")
_Key = tuple[str, str, str]


@dataclass(frozen=True, eq=False)
class Subject:
    """The tracks of one model version, market and eligibility, the live one first."""

    series: tuple[SeriesFigures, ...]
    gap: Gap | None

    @property
    def scored(self) -> list[SeriesFigures]:
        return [each for each in self.series if each.counts["scored"]]

    @property
    def lead(self) -> SeriesFigures:
        """The series that the verdicts are about: the weightiest with anything scored."""
        return (self.scored or self.series)[0]

    @property
    def private(self) -> bool:
        """Whether anything shown of it is private, if only the backtest that it is compared with."""
        return self.lead.private or bool(self.gap and self.gap.private)

    @property
    def version(self) -> str:
        return f"{self.lead.model}@{self.lead.version}{' (primary)' * self.lead.primary}"

    @property
    def market(self) -> str:
        mark = ", private" if self.lead.private else ", with a private backtest"
        return market_name(self.lead.market) + (mark if self.private else "")

    @property
    def title(self) -> str:
        return f"{self.version}: {self.market}"

    @property
    def short_title(self) -> str:
        return f"{self.version}, {self.lead.market}{', private' * self.private}"


@dataclass(frozen=True)
class Outline:
    """`versions` holds each model version's subjects, the most important first. `versus` compares versions."""

    versions: list[list[Subject]]
    versus: list[Versus]

    @property
    def subjects(self) -> list[Subject]:
        return [subject for version in self.versions for subject in version]

    @property
    def cards(self) -> list[Subject]:
        """Those whose verdicts are given in full at the top."""
        return [version[0] for version in self.versions] if len(self.versions) <= MOST_CARDS else []

    @property
    def detailed(self) -> list[Subject]:
        """Every version's first market has its turn before any version's second."""
        ranked = [(rank, subject) for version in self.versions for rank, subject in enumerate(version)]
        return [subject for _, subject in sorted(ranked, key=lambda pair: pair[0]) if subject.scored][:MOST_DETAILED]

    def anchor(self, subject: Subject) -> str:
        return f"evidence-{self.subjects.index(subject) + 1}"


def outline(figures: Figures) -> Outline:
    """The primary version comes first, then those with a live record, and among them the most recently active."""
    versions: dict[tuple[str, str], list[Subject]] = defaultdict(list)
    for subject in sorted(_subjects(figures), key=_importance):
        versions[subject.lead.model, subject.lead.version].append(subject)
    recent = sorted(versions.values(), key=lambda version: version[0].lead.last_kickoff, reverse=True)
    recent.sort(key=lambda version: (not version[0].lead.primary, _weight(version[0].lead)))
    return Outline(recent, _marked(figures))


def _marked(figures: Figures) -> list[Versus]:
    """The comparisons of versions, with each side that has private forecasts there named so."""
    private = {(f"{each.model}@{each.version}", each.market, each.track) for each in figures.series if each.private}

    def name(version: str, versus: Versus) -> str:
        return f"{version} (private)" if (version, versus.market, versus.track) in private else version

    return [replace(each, a=name(each.a, each), b=name(each.b, each)) for each in figures.versions]


def _subjects(figures: Figures) -> list[Subject]:
    tracks = defaultdict(list)
    for series in figures.series:
        tracks[_key(series), series.private].append(series)
    gaps = _gaps(figures)
    return [Subject(tuple(sorted(series, key=_weight)), gaps.get(key)) for key, series in tracks.items()]


def _gaps(figures: Figures) -> dict[tuple[_Key, bool], Gap]:
    """By the live series that each is about. They come in the order of those, and are private if either side is."""
    waiting = defaultdict(list)
    for gap in figures.gaps:
        waiting[_key(gap)].append(gap)
    live = (series for series in figures.series if series.track == "prospective")
    return {(_key(each), each.private): waiting[_key(each)].pop(0) for each in live if waiting[_key(each)]}


def _key(each: SeriesFigures | Gap) -> _Key:
    return each.model, each.version, each.market


def _weight(series: SeriesFigures) -> int:
    return list(TRACKS).index(series.track)


def _importance(subject: Subject) -> tuple[bool, int, int, bool]:
    lead = subject.lead
    return not subject.scored, _weight(lead), (*_MARKETS, lead.market).index(lead.market), lead.private
