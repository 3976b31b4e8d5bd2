"""Decides what becomes of each key of a task or an edge, so that none is dropped in silence.

A schedule that lacks a delay or a resource would still be called optimal. So a key that probably
means one of those is an error, and any other key that we do not read gets a note.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from kemgen.taskfiles.model import NUMBER, Source, shown

_LIKENESS = 0.82  # "resourse" is like "resource", but "state" is not like "stage"


@dataclass(frozen=True)
class Keys:
    """The keys of a task, or of an edge, in one format. All are in lower case."""

    owner: str  # "task" or "edge"
    weights: tuple[str, ...]  # the first of these that is present gives the weight
    others: tuple[str, ...]  # these are read too
    harmless: frozenset[str]  # these are known to have no bearing on a schedule

    def weight_key(self, given: Mapping[str, object]) -> str | None:
        for key in self.weights:
            if key in given:
                return key
        return None

    def weight(self, source: Source, place: int, given: Mapping[str, object]) -> object:
        """Return the weight, or None if there is none, after checking every other key."""
        if len(given) == 1 and self.weights[0] in given:  # the bulk of a large file
            return given[self.weights[0]]
        used = self.weight_key(given)
        for key, value in given.items():
            if key == used or key in self.others:
                continue
            may_be_delay = self.owner == "edge" and not used and NUMBER.match(str(value).strip())
            if key in self.harmless and not (may_be_delay and key == "label"):
                continue
            meant = _most_like(key, self.others if used else self.others + self.weights)
            if key != "label" and ((meant and meant not in given) or may_be_delay):
                advice = (
                    f"If it is the delay, call it {self.weights[0]!r}; if not, add a "
                    f"{self.weights[0]!r} of 0"
                    if may_be_delay
                    else f"If you mean {meant!r}, write that; if not, remove it"
                )
                raise source.error(
                    place, f"this {self.owner} has the unknown key {shown(key)}. {advice}"
                )
            source.note_ignored(place, self.owner, key)
        return given[used] if used else None


@lru_cache(maxsize=256)
def _most_like(key: str, known: tuple[str, ...]) -> str | None:
    candidates = [one for one in known if one[:1] == key[:1]]
    return next(iter(get_close_matches(key, candidates, 1, _LIKENESS)), None)
