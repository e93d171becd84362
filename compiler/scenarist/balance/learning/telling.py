"""Puts a plan into words: for each action, choice or value, the terms that weigh most."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from scenarist.balance.learning.candidates import Candidate
from scenarist.balance.learning.features import Feature
from scenarist.balance.learning.plans import Catalogue, Plan, Scale
from scenarist.balance.learning.screening import Panel
from scenarist.language.make import in_words
from scenarist.support.diagnostics import listing

_MOST_TERMS = 3
# A term that weighs less than this share of the heaviest is not worth telling.
_SLIGHT = 0.3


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
        if self.row:
            return f"{words} {'being' if is_up else 'not being'} {in_words(self.row)}"
        if feature.is_condition:
            return feature.words if is_up else re.sub("^not any ", "no ", f"not {feature.words}")
        if feature.text.startswith("min(("):
            return f"{'nearness to' if not is_up else 'distance from'} {words.partition(' to ')[2]}"
        if words.startswith("number of "):
            return feature.words.replace("number of", "more" if is_up else "fewer", 1)
        return f"{'higher' if is_up else 'lower'} {feature.words}"


def habits(catalogue: Catalogue, panels: Sequence[Panel], plan: Plan) -> list[Habit]:
    """The most forceful first."""
    weights: dict[Scale, dict[str, int]] = defaultdict(dict)
    for scale, term, weight in plan.weights:
        weights[scale][term] = weight
    told: dict[str, list[tuple[Scale, str, float]]] = defaultdict(list)
    for panel in (one for one in panels if one.scale in weights):
        one, own = catalogue.candidates[panel.scale.heading], weights[panel.scale]
        pulls = sorted(_pulls(one, panel, own), key=lambda pull: -abs(pull.force))
        usual = own.get("", 0) + sum(own.get(knob.term, 0) * knob.middle for knob in panel.knobs)
        shift = usual / panel.unit
        heaviest = max([abs(pull.force) for pull in pulls[:1]] + [abs(shift) / 2])
        pulls = [pull for pull in pulls[:_MOST_TERMS] if abs(pull.force) >= _SLIGHT * heaviest]
        force = sum(abs(pull.force) for pull in pulls) + abs(shift)
        words = _words(one, panel.scale, pulls, shift, plan.beside and catalogue.has_strategy)
        told[panel.scale.heading].append((panel.scale, words, force * min(1, panel.decisions)))
    found = []
    for heading, parts in told.items():
        scales, lines, forces = zip(*sorted(parts, key=lambda part: -part[2]), strict=True)
        name = in_words(heading.partition("(")[0].partition(" for each")[0])
        found.append(
            Habit(
                scales,
                f"{name}: {'; '.join([*dict.fromkeys(lines)][:2])}".replace(" at member", " there").replace(
                    " member ", " "
                ),
                sum(forces),
            )
        )
    return sorted(found, key=lambda habit: -habit.force)


def _pulls(one: Candidate, panel: Panel, weights: dict[str, int]) -> Iterator[_Pull]:
    """A product's factors make up for it, so their own weights are told as they come out on the whole."""
    terms = {feature.term(row): (feature, row) for feature in one.features for row in feature.rows or [""]}
    whole = dict[str, float](weights)
    for knob in panel.knobs:
        for factor, slope in knob.offsets:
            whole[factor] = whole.get(factor, 0) + slope * weights.get(knob.term, 0)
    for knob in (knob for knob in panel.knobs if knob.term and whole.get(knob.term)):
        # The rows that an option itself may be are told by how often they are taken, which is surer.
        if not terms[knob.term][1] or terms[knob.term][0].depth:
            yield _Pull(whole[knob.term] * knob.spread / panel.unit, *terms[knob.term])


def _listed(pulls: Iterable[_Pull], sign: float = 1) -> str:
    return listing([*dict.fromkeys(pull.phrase(pull.force * sign > 0) for pull in pulls)])


def _words(one: Candidate, scale: Scale, pulls: list[_Pull], shift: float, beside: bool) -> str:
    if scale.verb == "prefer" or (scale.verb == "take" and not beside and pulls):
        return f"goes for {_listed(pulls)}" if pulls else "favours some options over others"
    up, down = {
        "take": ("takes it ahead of the strategy" if beside else "takes it readily", "takes it seldom"),
        "avoid": ("holds back", "seldom holds back"),
        "adjust": {"number": ("higher", "lower"), "answer": ("yes", "no"), "set": ("more", "fewer")}[
            one.gives or "set"
        ],
    }[scale.verb]
    if not pulls and scale.verb != "adjust" and abs(shift) < 0.5:
        return "favours some options over others"
    if not pulls:
        return up if shift > 0 else down
    if scale.verb == "adjust" and shift < 0:
        return f"{down}, above all with {_listed(pulls, -1)}"
    return f"{up}{', above all' * (shift > 0.5)} with {_listed(pulls)}"
