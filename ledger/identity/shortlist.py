"""Which seasons are worth comparing with a competition's listings, when there are too many to try them all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ledger.identity.names import Names
from ledger.records import Listing

Slot = tuple[int, int | None]
"""A day, and a kickoff if it has a time."""


@dataclass
class Profile:
    """A schedule in outline: its teams' names, and how many matches it has in each slot."""

    teams: set[str] = field(default_factory=set)
    slots: Counter[Slot] = field(default_factory=Counter)

    @classmethod
    def of(cls, listings: Iterable[Listing]) -> "Profile":
        latest = {
            (each.home, each.away, each.day): each
            for each in sorted(listings, key=lambda each: (each.timed, each.kickoff))
        }
        slots = Counter((each.day, each.kickoff if each.timed else None) for each in latest.values())
        return cls({team for home, away, _ in latest for team in (home, away)}, slots)

    @cached_property
    def days(self) -> Counter[int]:
        found: Counter[int] = Counter()
        for (day, _), count in self.slots.items():
            found[day] += count
        return found

    @cached_property
    def lone(self) -> tuple[set[int], set[Slot]]:
        """The days, and the times, that have a single match."""
        times = {slot for slot, count in self.slots.items() if count == 1 and slot[1] is not None}
        return {day for day, count in self.days.items() if count == 1}, times


def affinity(ours: Profile, season: Profile, names: Names) -> tuple[int, float] | None:
    """The teams in common, and the share of the season that our days could match.

    None if nothing could be inferred: no team is known, and no listing could have just one fixture to fit.
    """
    shared = len(set(map(names.teams.key, ours.teams)).intersection(map(names.teams.key, season.teams)))
    days, times = season.lone
    if not shared and ours.days.keys().isdisjoint(days) and ours.slots.keys().isdisjoint(times):
        return None
    pairs = [(count, ours.days.get(day, 0)) for day, count in season.days.items()]
    return shared, sum(map(min, pairs)) / sum(map(max, pairs))
