"""Finds all that a bot of a game could weigh, and writes it as a plan for the checker to judge."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from scenarist.analysis.effects import Analysis, parts_of
from scenarist.balance.learning.features import Feature, Thing, Vocabulary, is_sayable, said
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.plans import ON_OPTIONS, Opening, Verb
from scenarist.language.program import Program
from scenarist.language.types import TEXT, TRUTH, Collection, Number, Ref, SetOf
from scenarist.passes.fold import fold

Kind = Literal["action", "choice", "value"]
Gives = Literal["number", "answer", "set"] | None
# The most features of an option, of the position, and of what an action would change.
_OF_AN_ACTION, _OF_A_CHOICE, _OF_A_SET, _OF_A_FIGURE = (100, 20, 16), (50, 12), 40, 8
# Each takes time to compile. Choices are many and each is seldom met, so they are thinned first.
_THINNED_TO: dict[Kind, int] = {"choice": 12, "action": 30, "value": 8}
# An action with more parts than this, with all that it calls, is not supposed.
_LARGEST_SUPPOSED = 1200


@dataclass(frozen=True)
class Candidate:
    """An action, choice or value, with the features that are proposed for it."""

    kind: Kind
    name: str
    heading: str
    features: tuple[Feature, ...]
    # The texts of the features that are rows which a side chooses, and so could do without.
    picks: tuple[str, ...] = ()
    # For a value: what it gives.
    gives: Gives = None
    # Whether it speaks of a whole side, or some strategy modifies it. Such a value steers many others.
    steers: bool = False
    # For an action: the first window in which it is offered.
    window: str | None = None

    @property
    def verbs(self) -> tuple[Verb, ...]:
        return ("adjust",) if self.kind == "value" else ON_OPTIONS


def candidates(written: Program, openings: Sequence[Opening], most: int) -> list[Candidate]:
    game = _Game(fold(written))
    # A value may have the name of an action or a choice, which then comes first.
    found = [*game.actions(), *game.choices(openings)]
    headings = {one.heading for one in found}
    found += (one for one in game.values() if one.heading not in headings)
    for kind, least in (*_THINNED_TO.items(), *dict.fromkeys(_THINNED_TO, 2).items()):
        sizes = Counter(one.kind for one in found for _ in one.features)
        share = max(0, 1 - (sizes.total() - most) / max(1, sizes[kind]))
        found = [_thinned(one, share, least) if one.kind == kind else one for one in found]
    return found


def plan_text(found: Iterable[Candidate]) -> str:
    """Each has a plan of its own, so that a name which reads as a word of the language spoils no other."""
    lines = ['bot "All that might be weighed"', "plan"]
    for one in found:
        lines.append("plan:")
        terms = [f"    0 {feature.term(feature.rows[0] if feature.rows else '')}" for feature in one.features]
        for verb in one.verbs:
            lines += [f"  {verb} {one.heading}:", "    0", *(terms if verb == one.verbs[0] else ())]
    return "\n".join([*lines, ""])


def is_symmetric(program: Program) -> bool:
    """Whether the sides start alike, and no rule names one."""
    sides, roots = program.tables["Side"], filter(None, [program.play])
    named = (
        part for part in Analysis(program, roots).parts(program) if isinstance(part, m.Const) and part.value
    )
    own = (
        one
        for one in program.fields
        if one.axes == (sides,) and one is not program.player and one.type != TEXT
    )
    starts = ({one.cells.get((row,)) for row in range(1, sides.size + 1)} for one in own)
    return all(len(start) == 1 for start in starts) and all(
        Thing("", one.type).table is not sides for one in named
    )


def _thinned(one: Candidate, share: float, least: int) -> Candidate:
    return replace(one, features=one.features[: max(least, int(len(one.features) * share))])


def _nearest(features: Iterable[Feature], most: int) -> list[Feature]:
    unique: dict[str, Feature] = {}
    for feature in sorted(features, key=lambda one: one.depth):
        unique.setdefault(feature.text, feature)
    return [*unique.values()][:most]


def _woven(*groups: list[Feature]) -> tuple[Feature, ...]:
    """So that a cut at any length takes the same share from each."""
    placed = [(place / len(group), feature) for group in groups for place, feature in enumerate(group)]
    return tuple(
        {feature.text: feature for _, feature in sorted(placed, key=lambda entry: entry[0])}.values()
    )


def _further(features: Iterable[Feature]) -> list[Feature]:
    return [replace(one, depth=one.depth + 1) for one in features]


def _heading(routine: m.Routine) -> str:
    return routine.name + f"({', '.join(one.name for one in routine.parameters)})" * bool(routine.parameters)


def _only_when(answer: str, one: Feature) -> Feature:
    text = f"{answer} and {one.text}" if one.is_condition else f"({one.text} if {answer} else 0)"
    return replace(one, text=text, words=f"yes with {one.words}", factors=(answer,))


def _is_a_plain_count(formula: m.Expr | None) -> bool:
    """It states a fact, where other values of a strategy make a judgement."""
    inner = formula and m.unconverted(formula)
    return isinstance(inner, m.Builtin) and inner.op in (ops.COUNT, ops.SUM, ops.MIN)


class _Game:
    def __init__(self, program: Program) -> None:
        self._program, self._sides = program, program.tables["Side"]
        roots = [root for root in (program.play, program.scoring) if root]
        self._played, self._calls_of = Analysis(program, roots), cache(self._calls)
        self._reached = set(self._played.reached)
        self._played.of(*(part for one in program.definitions.values() for part in _beliefs(one)))
        unadvised = replace(program, tactics=()).rewritten(
            lambda part: replace(part, tactics=()) if type(part) is m.Ask else part
        )
        ruled = Analysis(unadvised, [*roots, *filter(None, (one.seen_by for one in program.fields))]).reached
        self._advising = {value for value in self._played.values if value not in ruled}
        shown = [
            program.display,
            *program.describers.values(),
            *program.looks,
            *program.sheets,
            *program.checked,
        ]
        decorative = Analysis(program, filter(None, shown)).reached.keys() - self._played.reached.keys()
        values = [one for one in program.routines if one.kind == "value" and one.result != TEXT]
        values = [one for one in values if one not in decorative and is_sayable(one.name)]
        # Those that a strategy reads come first, then those of the rules, and then the rest.
        values.sort(key=lambda one: (one not in self._advising, one not in ruled))
        words = self._words = Vocabulary(program, self._played, values)
        self._clocks, is_live = (
            [Feature(clock, said(clock)) for clock in words.clocks],
            self._played.is_changeable,
        )
        live = words.narrowed(lambda value: any(map(is_live, words.reads(value))), is_live)
        self._position = _further([*self._clocks, *live.of_the_position()])
        self._timed = live.in_each_state

    def _size(self, routine: m.Routine) -> int:
        reached = Analysis(self._program, [routine]).reached
        return sum(1 for callee in reached for _ in m.walk(*parts_of(self._program, callee)))

    def _picks(self, chosen: Iterable[Thing]) -> tuple[str, ...]:
        return tuple(
            one.text
            for one in chosen
            if one.table and one.table.kind == "table" and one.table is not self._sides
        )

    def actions(self) -> Iterator[Candidate]:
        for action in self._program.actions:
            if (routine := action.routine) not in self._reached or not is_sayable(routine.name):
                continue
            given = [Thing(str(one.name), one.type) for one in routine.parameters]
            changes = (
                self._words.changes_by(routine) if given and self._size(routine) <= _LARGEST_SUPPOSED else ()
            )
            # With nothing to choose, the position is all that there is to go by.
            position = (
                self._position if given else [replace(one, depth=one.depth - 1) for one in self._position]
            )
            most = _OF_AN_ACTION if given else (0, 2 * _OF_AN_ACTION[1], 0)
            own = [*self._words.of_things(given), *(one for thing in given for one in self._timed(thing))]
            features = _woven(*map(_nearest, (own, position, changes), most))
            chosen = (
                one for one, at in zip(given, action.domains, strict=True) if isinstance(at.type, Collection)
            )
            name, window = str(routine.name), "".join(one.name for one in action.windows[:1])
            yield Candidate("action", name, _heading(routine), features, self._picks(chosen), window=window)

    def choices(self, openings: Sequence[Opening]) -> Iterator[Candidate]:
        parts = self._played.parts(self._program)
        asked = {part.variable for part in parts if type(part) is m.Ask and not part.automatic}
        names = Counter(
            [*(one.option.name for one in openings), *(one.routine.name for one in self._program.actions)]
        )
        headings = set[str]()
        for opening in (
            one for one in openings if one.asked.variable in asked and is_sayable(one.option.name)
        ):
            name, place = str(opening.option.name), next(filter(is_sayable, opening.within), None)
            heading = f"{name} during {place}" if names[name] > 1 and place else name
            if heading not in headings:
                headings.add(heading)
                is_free = not any(line.of_whole for line in opening.asked.tactics)
                picks = self._picks([Thing(name, opening.option.type)] * is_free)
                yield Candidate("choice", name, heading, self._of_choice(opening), picks)

    def _of_choice(self, opening: Opening) -> tuple[Feature, ...]:
        option, words = Thing(str(opening.option.name), opening.option.type), self._words
        others = [
            Thing(str(one.name), one.type)
            for one in opening.named
            if Thing("", one.type).table is not self._sides
        ]
        own = [*words.of_things([option]), *self._timed(option)]
        # With no pass, what all the options share changes nothing.
        may_end = opening.asked.may_pass or isinstance(opening.asked.options, m.Several)
        context = [*words.of_things(others), *self._position]
        shared = {one.text for one in context}
        if option.type == TRUTH:
            own += (
                _only_when(option.text, one) for one in _nearest(context, 2 * _OF_A_CHOICE[1]) if not one.rows
            )
        elif others:
            own += _further(one for one in words.of_things([option, *others]) if one.text not in shared)
        return _woven(*map(_nearest, (own, context * may_end), _OF_A_CHOICE))

    def _is_adjustable(self, value: m.Routine) -> bool:
        effects, tables = self._played.reached[value], [Thing("", one.type).table for one in value.parameters]
        is_live = any(map(self._played.is_changeable, effects.reads)) or bool(
            self._program.definition(value).beliefs
        )
        return (
            (is_live or all(table is self._sides for table in tables))
            and (isinstance(value.result, Number | SetOf) or value.result == TRUTH)
            and all(tables)
            and len(tables) <= 2
            and not (effects.writes or value in self._played.recursive)
            and not _is_a_plain_count(self._program.formula(value))
        )

    def values(self) -> Iterator[Candidate]:
        """Those that only the strategy reads. The features of one must not lead to it, or to a later one."""
        adjustable = (one for one in self._words.values if one in self._advising and self._is_adjustable(one))
        order = sorted(adjustable, key=lambda value: len(self._calls_of(value)))
        for place, value in enumerate(order):
            later, kind = set(order[place:]), value.result
            barred = {one for one in self._words.values if not later.isdisjoint(self._calls_of(one))}
            words = self._words.narrowed(set(self._words.values).difference(barred).__contains__)
            things = [Thing(str(one.name), one.type, 1) for one in value.parameters]
            given, name = [one for one in things if one.table is not self._sides], str(value.name)
            steers = not given or bool(self._program.definition(value).beliefs)
            if isinstance(kind, SetOf):
                proposed = [*self._clocks, *words.of_a_member(Thing("member", Ref(kind.table)), given)]
                features = tuple(_nearest(proposed, _OF_A_SET))
                yield Candidate(
                    "value", name, f"{_heading(value)} for each member", features, gives="set", steers=steers
                )
            else:
                features = tuple(_nearest([*self._clocks, *words.of_things(given, False)], _OF_A_FIGURE))
                yield Candidate(
                    "value",
                    name,
                    _heading(value),
                    features,
                    gives="answer" if kind == TRUTH else "number",
                    steers=steers,
                )

    def _calls(self, value: m.Routine) -> frozenset[m.Routine]:
        """All that a strategy's reading of it may lead to."""
        found = {value}
        for routine in (waiting := [value]):
            definition = self._program.definition(routine)
            parts = m.walk(*m.children(definition), *_beliefs(definition))
            waiting += (called := {part.routine for part in parts if type(part) is m.Call} - found)
            found |= called
        return frozenset(found)


def _beliefs(definition: m.Definition) -> list[m.Part]:
    return [part for clause in definition.beliefs for part in m.children(clause)]
