"""Finds the lists and places that a game's endings name, and that play never changes once it has begun."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from scenarist.analysis.effects import Analysis
from scenarist.language import tree as m
from scenarist.language.endings import exits
from scenarist.language.make import in_words
from scenarist.language.program import Program, rounds_of
from scenarist.language.types import Collection, Number, SetOf, table_of
from scenarist.rulebook.origins import is_of_the_library
from scenarist.rulebook.prose import Prose
from scenarist.runtime.compiled.written import GAP

# Of a list that is given for each of some things.
_MOST_CASES = 12
_Ranges = Mapping[m.Variable, m.Expr]


class Goal(NamedTuple):
    # It is empty for rows that are named outright. GAP stands for the variable.
    title: str
    rows: m.Expr
    variable: m.Variable | None = None
    among: m.Expr | None = None


def goals(program: Program, prose: Prose, analysis: Analysis) -> list[Goal]:
    finder, found = _Finder(program, prose, analysis), dict[str, Goal]()
    for one in exits(program.routines, program.definition):
        measured = [one.measure.value] if one.measure else []
        for part in (*measured, *one.guards, *one.command.arguments):
            for goal in finder.within(part, {}):
                # A list of sides that the ending's own words do not name would only puzzle.
                is_sides = table_of(goal.rows.type) is program.tables["Side"]
                if is_sides and not (goal.title and goal.rows in m.walk(part)):
                    continue
                found.setdefault(goal.title or goal.rows.span.text, goal)
    return list(found.values())


def terms(program: Program, prose: Prose) -> list[tuple[str, str]]:
    """The figures that the endings name, each with its formula, if that is all there is to it."""
    found = {}
    for one in exits(program.routines, program.definition):
        measured = [one.measure.value] if one.measure else []
        for part in m.walk(*measured, *one.guards, *one.command.arguments):
            if not isinstance(part, m.Call) or not isinstance(part.type, Number):
                continue
            routine, formula = part.routine, program.formula(part.routine)
            is_told = routine in program.phrases or is_of_the_library(routine.span)
            if formula is not None and not is_told and not program.clauses(routine):
                found[in_words(routine.name)] = prose.definition(routine, formula)
    return list(found.items())


class _Finder:
    def __init__(self, program: Program, prose: Prose, analysis: Analysis) -> None:
        self._program, self._prose, self._analysis = program, prose, analysis
        self._entered = set[m.Routine]()

    @cached_property
    def _changing(self) -> set[object]:
        """What the rounds of `play`, and whatever follows them, can write."""
        play = self._program.definition(self._program.play) if self._program.play else m.Definition()
        rounds, later = rounds_of(play.body), [one for one in play.clauses if one.kind != "before"]
        steps = play.body[play.body.index(rounds) if rounds else 0 :]
        return self._analysis.of(*steps, *(part for clause in later for part in m.children(clause))).writes

    def within(self, part: m.Part, ranges: _Ranges) -> Iterator[Goal]:
        if isinstance(part, m.Expr) and (goal := self._goal(part, ranges)):
            yield goal
            return
        if isinstance(part, m.Search):
            # How a search takes its steps is no goal.
            for end in filter(None, (part.start, part.goal)):
                yield from self.within(end, ranges)
            return
        if isinstance(part, m.Query | m.Ranked | m.For) and _is_short(part.source):
            ranges = {**ranges, part.variable: part.source}
        for child in m.children(part):
            yield from self.within(child, ranges)
        if isinstance(part, m.Call) and part.routine.kind == "value" and part.routine not in self._entered:
            self._entered.add(part.routine)
            for step in self._program.body(part.routine):
                yield from self.within(step, {})

    def _goal(self, part: m.Expr, ranges: _Ranges) -> Goal | None:
        table, sides = table_of(part.type), self._program.tables["Side"]
        is_list = isinstance(part.type, Collection)
        if table is None or table.kind == "piece" or (table is sides and not is_list):
            return None
        if is_of_the_library(part.span):
            # The library's own lists, such as directions, are its means and no game's goal.
            return None
        if isinstance(part, m.Const):
            name, held = part.span.text, part.value
            is_named = name.isidentifier() and name not in table.rows and name not in self._program.tables
            return Goal(in_words(name) if is_named else "", part) if held else None
        if not isinstance(part, m.Call | m.Read) or not self._is_settled(part):
            return None
        given = part.arguments if isinstance(part, m.Call) else part.indices
        if isinstance(part, m.Read) and any(table_of(one.type) is not sides for one in given):
            return None
        if (table is sides and given) or any(isinstance(one.type, Number) for one in given):
            return None
        match [one for one in map(m.unconverted, given) if m.mentions(one)]:
            case []:
                return Goal(self._prose.title(part, {}), part)
            case [m.Local(variable=variable)] if variable in ranges or table_of(variable.type) is sides:
                among = ranges.get(variable) or m.Everything(SetOf(sides), part.span, sides)
                return Goal(self._prose.title(part, {variable: GAP}), part, variable, among)
        return None

    def _is_settled(self, part: m.Expr) -> bool:
        return self._analysis.of(part).reads.isdisjoint(self._changing | {self._program.actor})


def _is_short(things: m.Expr) -> bool:
    return isinstance(things, m.Const) and type(things.value) is tuple and len(things.value) <= _MOST_CASES
