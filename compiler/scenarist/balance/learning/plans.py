"""A seat's plan, by the game's own names; its text; and its weights for one build."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenarist.balance.learning.candidates import Candidate
from scenarist.language.plans import ADJUSTS, ALONE, LARGEST_WEIGHT, USED, Planning, Verb

Integers = NDArray[np.int64]
_BAN = LARGEST_WEIGHT // 10


class Scale(NamedTuple):
    """A list of terms, such as that of `prefer buy(type, steps)`."""

    verb: Verb
    heading: str

    def __str__(self) -> str:
        return f"{self.verb} {self.heading}"


class Pick(NamedTuple):
    """An option that a side could do without: a row of a choice or of an action, or else a whole action."""

    choice: str
    option: str | None
    # Where it is offered: each heading, with the term that holds for it.
    places: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Plan:
    """With no weights, it plays as the written strategy does; or if it is not `beside` that, at random."""

    beside: bool = True
    # Each term is as it stands after its weight. The empty one always counts.
    weights: tuple[tuple[Scale, str, int], ...] = ()
    # What it never takes where it has a choice.
    bans: tuple[Pick, ...] = ()

    @property
    def scales(self) -> list[Scale]:
        return list(dict.fromkeys(scale for scale, _, _ in self.weights))

    def only(self, scales: Iterable[Scale]) -> Plan:
        kept = set(scales)
        return replace(self, weights=tuple(entry for entry in self.weights if entry[0] in kept))

    def plus(self, more: Iterable[tuple[Scale, str, int]]) -> Plan:
        sums: Counter[tuple[Scale, str]] = Counter()
        for scale, term, weight in (*self.weights, *more):
            sums[scale, term] += weight
        bounded = ((*key, max(-LARGEST_WEIGHT, min(total, LARGEST_WEIGHT))) for key, total in sums.items())
        return replace(self, weights=tuple(entry for entry in bounded if entry[2] or not entry[1]))

    def without(self, pick: Pick) -> Plan:
        return replace(self, bans=(*self.bans, pick))

    def favouring(self, pick: Pick, points: int) -> Plan:
        """An avoided option is never taken, so the points come off its `avoid` too. Bans still hold."""
        changes: dict[Verb, int] = {"take": points, "avoid": -min(points, _BAN // 2)}
        return self.plus(
            (Scale(verb, heading), term, change)
            for verb, change in changes.items()
            for heading, term in pick.places
        )

    @property
    def entries(self) -> tuple[tuple[Scale, str, int], ...]:
        """The weights, with the bans among them."""
        banned = (
            (Scale("avoid", heading), term, _BAN) for pick in self.bans for heading, term in pick.places
        )
        return self.plus(banned).weights if self.bans else self.weights

    def lines(self, seat: str | None) -> Iterator[str]:
        terms = defaultdict(list)
        for scale, term, weight in self.entries:
            terms[scale].append((bool(term), f"    {weight} {term}".rstrip()))
        yield "plan" + f" for {seat}" * bool(seat) + " beside the strategy" * self.beside + ":" * bool(terms)
        for scale, lines in terms.items():
            yield f"  {scale}:"
            yield from (line for _, line in sorted(lines, key=lambda entry: entry[0]))


def bot_text(title: str, plans: Mapping[str | None, Plan], about: Sequence[str] = ()) -> str:
    """A plan under None is for every seat. A seat's own adds to it."""

    def quoted(words: str) -> str:
        return '"' + " ".join(words.replace('"', "'").split()) + '"'

    head = "\n".join([f"bot {quoted(title)}", *(f"about {quoted(line)}" for line in about)])
    return "\n\n".join([head, *("\n".join(plan.lines(seat)) for seat, plan in plans.items())]) + "\n"


class Place(NamedTuple):
    """One of the sites that a heading names."""

    first_slots: Mapping[Verb, int]
    # For each term, its slot after the first. For each feature's text, its place in a survey's record,
    # and the slot where its work is counted.
    slots: Mapping[str, int]
    columns: Mapping[str, int]
    work_slots: Mapping[str, int]
    width: int


class Catalogue:
    """What a build for learning can weigh, and where the weights go."""

    def __init__(self, proposed: Sequence[Candidate], is_symmetric: bool, planning: Planning) -> None:
        self.is_symmetric = is_symmetric
        self.size, self.has_strategy = planning.slots, planning.has_written_strategy
        self.candidates = {one.heading: one for one in proposed}
        self.places: dict[str, list[Place]] = defaultdict(list)
        # Slot by slot: its switch, or else itself.
        self._switches = np.arange(self.size)
        for site in planning.sites:
            for first in site.first_slots.values():
                self._switches[[first + slot for slot in site.switches]] = [
                    first + at for at in site.switches.values()
                ]
            for heading in (
                heading for heading, term in site.terms if not term and heading in self.candidates
            ):
                slots, columns, works = {"": site.terms[heading, ""][0]}, {}, {}
                for feature in self.candidates[heading].features:
                    rows = feature.rows or ("",)
                    found = site.terms.get((heading, feature.term(rows[0])))
                    if found and bool(feature.rows) == (found[0] in site.switches):
                        slots.update(
                            (feature.term(row), found[0] + number) for number, row in enumerate(rows)
                        )
                        columns[feature.text], works[feature.text] = found[1], found[0] - bool(feature.rows)
                self.places[heading].append(Place(dict(site.first_slots), slots, columns, works, site.places))

    def slots_of(self, scale: Scale, term: str) -> list[int]:
        return [
            at.first_slots[scale.verb] + at.slots[term]
            for at in self.places[scale.heading]
            if term in at.slots
        ]

    def flags_of(self, scale: Scale) -> list[int]:
        """The slots that put it to use."""
        own = [at.first_slots[scale.verb] for at in self.places[scale.heading]]
        return own + [ADJUSTS] * (scale.verb == "adjust")

    def weights(self, plan: Plan) -> Integers:
        weights = np.zeros(self.size, np.int64)
        weights[ALONE] = not plan.beside
        return self.add(weights, plan.entries)

    def add(self, weights: Integers, entries: Iterable[tuple[Scale, str, int]]) -> Integers:
        for scale, term, weight in entries:
            for flag in self.flags_of(scale):
                weights[flag] = USED
            for slot in self.slots_of(scale, term):
                weights[slot] += weight
        return weights

    def packed(self, weights: Integers) -> bytes:
        switches, weights = self._switches[weights != 0], weights.copy()
        weights[switches[weights[switches] == 0]] = USED
        return weights.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT).astype("<i4").tobytes()
