"""Puts a plan into words: for each action, choice or value, what it mostly goes by."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from scenarist.balance.learning.candidates import Candidate
from scenarist.balance.learning.features import Feature, said
from scenarist.balance.learning.plans import Catalogue, Plan, Scale
from scenarist.balance.learning.screening import Panel
from scenarist.language.make import in_words
from scenarist.language.plans import POINTS
from scenarist.support.diagnostics import listing

_MOST_TERMS = 3
# A feature that accounts for less than this share of how the points vary is not worth telling.
_SLIGHT = 0.1
# One that is a step further from the option must tell so much better.
_FURTHER = 0.8


class Habit(NamedTuple):
    """All that a plan says of one action, choice or value."""

    scales: tuple[Scale, ...]
    words: str
    # Roughly how far it moves the bot. Only play tells what it is worth.
    force: float


class _Pull(NamedTuple):
    force: float
    feature: Feature
    row: str

    def phrase(self, is_up: bool) -> str:
        feature, words = self.feature, self.feature.words.removesuffix(" afterwards")
        if self.row and words.startswith("while "):
            return f"{'not ' * (not is_up)}{in_words(self.row)} {words}"
        if self.row:
            return f"{words} {'being' if is_up else 'not being'} {in_words(self.row)}"
        if feature.is_condition:
            words = re.sub("^can ", "being able to ", re.sub("^is ", "being ", feature.words))
            return words if is_up else _negated(words)
        if feature.text.startswith("min(("):
            return f"{'nearness to' if not is_up else 'distance from'} {words.partition(' to ')[2]}"
        if words.startswith("number of "):
            return feature.words.replace("number of", "more" if is_up else "fewer", 1)
        return f"{'higher' if is_up else 'lower'} {feature.words}"


def _negated(words: str) -> str:
    if relation := re.fullmatch(r"(\w+) (in|is) (?!each later)(.+)", words):
        return f"{relation[1]} not {'in' if relation[2] == 'in' else 'being'} {relation[3]}"
    return re.sub("^not any ", "no ", f"not {words}")


def habits(catalogue: Catalogue, panels: Sequence[Panel], plan: Plan) -> list[Habit]:
    """The most forceful first."""
    weights: dict[Scale, dict[str, int]] = defaultdict(dict)
    for scale, term, weight in plan.weights:
        weights[scale][term] = weight
    told: dict[str, list[tuple[Scale, str, float]]] = defaultdict(list)
    # A list that overrules the strategy has the last word on what it weighs, so no other tells of that.
    spoken: set[tuple[str, str]] = set()
    for panel in sorted((one for one in panels if one.scale in weights), key=lambda one: one.is_gentle):
        one, own = catalogue.candidates[panel.scale.heading], weights[panel.scale]
        pulls = [*_pulls(one, panel, own)]
        usual = own.get("", 0) + sum(own.get(knob.term, 0) * knob.middle for knob in panel.knobs)
        shift = usual / panel.unit
        force = sum(abs(pull.force) for pull in pulls) + abs(shift)
        fresh = [pull for pull in pulls if (one.heading, pull.feature.text) not in spoken]
        spoken.update((one.heading, pull.feature.text) for pull in pulls)
        words = _words(one, panel, own, fresh, shift) if fresh or not pulls else ""
        told[panel.scale.heading].append((panel.scale, words, force * min(1, panel.decisions)))
    found = []
    for heading, parts in told.items():
        scales, lines, forces = zip(*sorted(parts, key=lambda part: -part[2]), strict=True)
        name = in_words(heading.partition("(")[0].partition(" for each")[0])
        words = "; ".join([*dict.fromkeys(filter(None, lines))][:2])
        words = re.sub(r" at member| \(member\)", " there", words)
        found.append(Habit(scales, f"{name}: {words.replace(' member ', ' ')}", sum(forces)))
    return sorted(found, key=lambda habit: -habit.force)


def _pulls(one: Candidate, panel: Panel, weights: dict[str, int]) -> Iterator[_Pull]:
    """The features that best foretell the list's points. Many slight weights may add up to "lower cost"."""
    terms = {feature.term(row): (feature, row) for feature in one.features for row in feature.rows or [""]}
    together, points = panel.together, np.array([weights.get(knob.term, 0) for knob in panel.knobs])
    left = (together * points).sum(axis=1)
    whole = float((left * points).sum())
    # The rows that an option itself may be are told by how often they are taken, which is surer.
    told = [n for n, knob in enumerate(panel.knobs) if knob.term and (knob.depth or not terms[knob.term][1])]
    for _ in range(_MOST_TERMS):
        shares = {n: left[n] ** 2 / together[n, n] / whole for n in told if whole > 0 and together[n, n] > 0}
        best = max(shares, key=lambda n: shares[n] * _FURTHER ** panel.knobs[n].depth, default=None)
        if best is None or shares[best] < _SLIGHT:
            return
        slope = left[best] / together[best, best]
        feature, row = terms[panel.knobs[best].term]
        yield _Pull(slope * sqrt(together[best, best]) / panel.unit, _in_context(feature, one), row)
        left = left - slope * together[best]
        told.remove(best)


def _in_context(feature: Feature, one: Candidate) -> Feature:
    """Under `buy(type, steps)`, "type cost" is just "cost"."""
    listed = re.search(r"\((.*)\)", one.heading)
    names = listed[1].split(", ") if listed else []
    subject = names[0] if names and one.kind != "choice" else one.name
    words = feature.words
    for owner, field in re.findall(r"(?<![\w.])(\w+)\.(\w+)(?![\w.\[])", feature.text):
        if owner in (subject, "to") and field not in names:
            words = words.replace(said(f"{owner}.{field}"), said(field) + " there" * (owner == "to"))
    words = re.sub(r" at to\b(?! \w)| \(to\)", " there", words)
    for given in ([subject], names):
        words = words.replace(said(f"({', '.join(given)})"), "")
    # A victim's coins must not read as one's own.
    is_taken = any(other.words.removesuffix(" afterwards") == words for other in one.features)
    return feature if is_taken else replace(feature, words=words)


def _favourite(one: Candidate, weights: dict[str, int]) -> str | None:
    rows = {row: weights.get(own.term(row), 0) for own in one.features if not own.depth for row in own.rows}
    best = max(rows, key=rows.__getitem__, default=None)
    return in_words(best) if best and rows[best] > 0 else None


def _listed(pulls: Iterable[_Pull], sign: float = 1) -> str:
    return listing([*dict.fromkeys(pull.phrase(pull.force * sign > 0) for pull in pulls)])


def _words(one: Candidate, panel: Panel, weights: dict[str, int], pulls: list[_Pull], shift: float) -> str:
    verb = panel.scale.verb
    if panel.is_brittle:
        return _switched(panel, weights, pulls)
    if verb == "take" and panel.is_gentle and shift < -2 * max([0.25, *(abs(pull.force) for pull in pulls)]):
        return "takes it seldom"
    if verb != "adjust" and panel.is_gentle:
        if aims := _listed(pulls) if pulls else _favourite(one, weights):
            return f"goes for {aims}"
        return "takes it readily" if verb == "take" and shift > 0.5 else "favours some options over others"
    if verb != "adjust":
        does = "takes it ahead of the strategy" if verb == "take" else "holds back"
        aims = _listed(pulls) if pulls else _favourite(one, weights)
        return f"{does} with {aims}" if aims else does + " at times" * (shift <= 0)
    if not pulls or abs(shift) > 2 * abs(pulls[0].force):
        return "higher" if shift > 0 else "lower"
    return f"higher with {_listed(pulls)}"


def _switched(panel: Panel, weights: dict[str, int], pulls: list[_Pull]) -> str:
    """Of a set or a yes/no, which points of 1,000 either way decide."""
    ends = [float(weights.get("", 0))] * 2
    for knob in (knob for knob in panel.knobs if knob.term in weights and knob.term):
        figures = (
            (0, 1) if knob.is_a_switch else (knob.middle - 2 * knob.spread, knob.middle + 2 * knob.spread)
        )
        ends = [
            end + by for end, by in zip(ends, sorted(weights[knob.term] * n for n in figures), strict=True)
        ]
    drops, adds, is_a_set = ends[0] <= -POINTS, ends[1] >= POINTS, panel.gives == "set"
    if not pulls:
        return ("all" if is_a_set else "yes") if adds else ("none" if is_a_set else "no")
    if adds and drops:
        return f"{'only those' if is_a_set else 'yes only'} with {_listed(pulls)}"
    if adds:
        return f"{'also those' if is_a_set else 'yes'} with {_listed(pulls)}"
    return f"{'not those' if is_a_set else 'no'} with {_listed(pulls, -1)}"
