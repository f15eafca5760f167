"""When two names are one team or one competition."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache, partial
from typing import NamedTuple

from ledger import times
from ledger.text import fold


class Tie(StrEnum):
    """What an alias says of its two names."""

    TEAM = "team"
    COMPETITION = "competition"
    APART = "apart"
    """Two competitions share team names but not a schedule, as a men's and a women's league do."""


class Alias(NamedTuple):
    entry: int
    recorded_at: int
    kind: str
    name: str
    known: str
    inferred: bool

    def to_dict(self) -> dict[str, object]:
        return self._asdict() | {"recorded_at": times.iso(self.recorded_at), "inferred": bool(self.inferred)}

    def __str__(self) -> str:
        if self.kind == Tie.APART:
            return f"{self.name} is not {self.known}"
        return f"{'the competition ' if self.kind == Tie.COMPETITION else ''}{self.name} is {self.known}"


def _key(keys: dict[str, str], name: str) -> str:
    folded = fold(name)
    return keys.get(folded, folded)


class Classes:
    """Names in classes of equals. A class is known by its key, the folded form of one member."""

    def __init__(self, aliases: Iterable[Alias] = ()) -> None:
        self._keys: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}
        self._titles: dict[str, str] = {}
        self._by_hand: dict[tuple[str, str], Alias] = {}
        for alias in sorted(aliases, key=lambda alias: (not alias.inferred, alias.entry)):
            self._merge(alias)
        self.key = cache(partial(_key, self._keys))

    def _merge(self, alias: Alias) -> None:
        loser, winner = _key(self._keys, alias.name), _key(self._keys, alias.known)
        if loser == winner:
            return
        joining, joined = self.members(loser), self.members(winner)
        if not alias.inferred:
            self._by_hand |= {pair: alias for a in joining for b in joined for pair in ((a, b), (b, a))}
        self._members[winner] = joined + joining
        self._keys |= dict.fromkeys(joining, winner)
        self._titles.setdefault(winner, alias.known)

    def members(self, key: str) -> list[str]:
        """Every folded spelling in the class."""
        return self._members.get(key) or [key]

    def title(self, name: str) -> str:
        """The name by which the class is shown."""
        return self._titles.get(self.key(name), name)

    def by_hand(self, one: str, other: str) -> Alias | None:
        """The alias made by hand that first made two names equal, if they needed one."""
        return self._by_hand.get((fold(one), fold(other))) if self._by_hand else None


class Names:
    """The aliases in force."""

    def __init__(self, aliases: Iterable[Alias] = ()) -> None:
        self.aliases = list(aliases)
        self.teams = Classes(alias for alias in self.aliases if alias.kind == Tie.TEAM)
        self.competitions = Classes(alias for alias in self.aliases if alias.kind == Tie.COMPETITION)
        self._apart = {
            frozenset(map(self.competitions.key, (alias.name, alias.known)))
            for alias in self.aliases
            if alias.kind == Tie.APART
        }

    def pair(self, home: str, away: str) -> tuple[str, str]:
        """The two teams' keys, whichever is at home."""
        one, other = self.teams.key(home), self.teams.key(away)
        return (one, other) if one <= other else (other, one)

    def apart(self, one: str, other: str) -> bool:
        """Whether two competition keys are known to be different competitions."""
        return frozenset((one, other)) in self._apart
