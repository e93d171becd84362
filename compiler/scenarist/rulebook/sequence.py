"""Outlines the sequence of play from a game's own steps, for one that does not put it in words itself."""

from collections.abc import Iterator
from itertools import islice

from scenarist.analysis.effects import Analysis
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.make import in_words
from scenarist.language.program import Program
from scenarist.language.types import Collection, Number, table_of
from scenarist.rulebook.origins import is_of_the_library
from scenarist.rulebook.prose import Prose
from scenarist.support.diagnostics import listing

# How far a line is set in, and its words.
Line = tuple[int, str]
_DEEPEST, _MOST_LINES, _LONGEST_DEED = 6, 60, 4


def sequence(program: Program, prose: Prose, analysis: Analysis) -> list[Line]:
    if program.play is None:
        return []
    lines = list(islice(_Outline(program, prose, analysis).whole(program.play), _MOST_LINES + 1))
    return lines if len(lines) <= _MOST_LINES else [*lines[:-1], (0, "And so on.")]


class _Outline:
    def __init__(self, program: Program, prose: Prose, analysis: Analysis) -> None:
        self._program, self._prose, self._told = program, prose, set[m.Routine]()
        self._effects = analysis
        self._choosers: dict[m.Variable, m.Expr] = {}
        self._put_off: list[m.Routine] = []

    def whole(self, play: m.Routine) -> Iterator[Line]:
        """Procedures that would be set in too far come after the rest."""
        if starts := [*self._starts()]:
            yield 0, f"To begin with: {'; '.join(starts)}."
        yield from self.inside(play, 0)
        for routine in self._put_off:
            if inner := [*self.inside(routine, 1)]:
                yield from [(0, f"“{_capital(in_words(routine.name))}”, above, goes like this:"), *inner]

    def _starts(self) -> Iterator[str]:
        """The numbers that all can see, and that start alike for every side."""
        for stored in self._program.fields:
            is_plain = stored.start and not (stored.cells or stored.seen_by or is_of_the_library(stored.span))
            if is_plain and self._is_counter(stored):
                yield f"{in_words(stored.name)} {stored.start}" + " for each side" * len(stored.axes)

    def _is_counter(self, stored: m.Field) -> bool:
        return isinstance(stored.type, Number) and stored.axes in ((), (self._program.tables["Side"],))

    def inside(self, routine: m.Routine, depth: int) -> Iterator[Line]:
        """A procedure is spelt out the first time that it comes."""
        if routine in self._told:
            return
        if depth > _DEEPEST:
            self._put_off.append(routine)
            return
        self._told.add(routine)
        clauses = [c for c in self._program.clauses(routine) if c.rule and not m.is_no(c.when)]
        instead = [clause for clause in clauses if clause.kind == "instead of"]
        yield from ((depth, self._rule(clause, "Apply")) for clause in clauses if clause.kind == "before")
        for clause in reversed(instead):
            is_sure = isinstance(clause.when, m.Const)
            yield depth, self._rule(clause, "Follow", "" if is_sure else ", in place of what follows")
            if is_sure:
                yield from self._steps(clause.body, depth + 1)
                break
        else:
            yield from self._steps(self._program.body(routine), depth)
        yield from ((depth, self._rule(clause, "Apply")) for clause in clauses if clause.kind == "after")

    def _rule(self, clause: m.Clause, verb: str, how: str = "") -> str:
        when = "" if isinstance(clause.when, m.Const) else " where it holds"
        return f"{verb} the rule “{in_words(clause.rule)}”{when}{how}."

    def _steps(self, steps: m.Block, depth: int) -> Iterator[Line]:
        for step in steps:
            yield from self._step(step, depth)

    def _under(self, heading: str, steps: m.Block, depth: int) -> Iterator[Line]:
        if inner := list(self._steps(steps, depth + 1)):
            yield from [(depth, f"{heading}:"), *inner]

    def _step(self, step: m.Statement, depth: int) -> Iterator[Line]:
        match step:
            case m.Loop(body=[m.If(condition=test)]) if _questions(test):
                yield from self._asking(test, depth)
            case m.Loop(body=[m.If(then=[], otherwise=[m.Jump(to="break")]) as test, *rest]):
                yield from self._asking(test.condition, depth)
                yield from self._under(f"While {self._holds(test.condition)}", tuple(rest), depth)
            case m.Loop():
                yield from self._under("Over and over", step.body, depth)
            case m.For():
                yield from self._under(self._each(step), step.body, depth)
            case m.Private():
                who = "All at once, and in secret" if step.variable else "In secret"
                yield from self._under(who, step.body, depth)
            case m.If(condition=m.Const()):
                yield from self._steps(step.then + step.otherwise, depth)
            case m.If():
                is_asked = bool(_questions(step.condition))
                yield from self._asking(step.condition, depth)
                then = list(self._under(f"If {self._holds(step.condition)}", step.then, depth))
                denied = "Otherwise" if then or is_asked else f"If {self._prose.words(step.condition, False)}"
                yield from (*then, *self._under(denied, step.otherwise, depth))
            case m.Let() | m.Assign() | m.Perform() | m.Return():
                if isinstance(step, m.Let) and step.variable.name == "chooser":
                    self._choosers[step.variable] = step.value
                for part in m.children(step):
                    yield from self._asking(part, depth)
                if isinstance(step, m.Assign) and self._is_counting(step):
                    yield depth, f"{_capital(self._prose.adding(step))}."

    def _is_counting(self, step: m.Assign) -> bool:
        """A fixed income or toll, or a turn that is counted."""
        is_counter = isinstance(step.target, m.Read) and self._is_counter(step.target.field)
        is_fixed = step.operator != "=" and isinstance(step.value, m.Const)
        return is_counter and is_fixed and not is_of_the_library(step.span)

    def _holds(self, test: m.Expr) -> str:
        return "so" if _questions(test) else self._prose.words(test)

    def _each(self, loop: m.For) -> str:
        if not isinstance(loop.variable.type, Number):
            table, source = table_of(loop.variable.type), loop.source
            noun = table.name.lower() if table else in_words(loop.variable.name)
            if isinstance(source, m.Everything):
                return f"For each {noun}{' in turn' * (noun == 'side')}"
            return f"For each of {self._prose.words(source)}".replace("each of each", "each")
        match loop.source:
            case m.Builtin(arguments=[m.Const(value=1), m.Const(value=times)]):
                return f"{times} times" if times != 1 else "Once"
            case m.Builtin(arguments=[m.Const(value=1), times]):
                return f"As many times as {self._prose.words(times)}"
        return f"For each of {self._prose.words(loop.source)}"

    def _asking(self, whole: m.Part, depth: int) -> Iterator[Line]:
        """The questions and the procedures in an expression."""
        offers = [part for part in m.really(whole) if isinstance(part, m.Offer)]
        if offers:
            # Of several, a variable picks the window.
            yield depth, self._offer(offers[0], is_known=len(offers) == 1)
            for action in self._program.menus[offers[0].window].actions if len(offers) == 1 else ():
                yield from self._deed(action, depth + 1)
        for part in m.really(whole):
            if isinstance(part, m.Ask) and not part.automatic:
                yield depth, f"{self._who(part.chooser)} {self._choosing(part)}."
            elif isinstance(part, m.Call) and part.routine.kind == "procedure":
                yield from self._calling(part, depth)
            elif isinstance(part, m.Builtin) and part.op is ops.ROLL:
                dice, sides = (self._prose.words(m.unconverted(one)) for one in part.arguments)
                yield depth, f"Roll {'a die' if dice == '1' else f'{dice} dice'} of {sides} sides."

    def _choosing(self, asked: m.Ask) -> str:
        name, secretly = in_words(asked.variable.name), " in secret" * asked.secret
        if (said := self._prose.choosing(asked)) and not said.endswith(f" as the {name}"):
            return f"{'may' if asked.may_pass else 'must'} {said}{secretly}"
        what = "yes or no" if name == "agreement" else name
        together = ", all at once" * isinstance(asked.options, m.Several)
        return f"{'may choose' if asked.may_pass else 'chooses'}{secretly}: {what}{together}"

    def _calling(self, call: m.Call, depth: int) -> Iterator[Line]:
        """Only dice, decisions and rules are steps for the players, and of the library's only decisions."""
        routine, does = call.routine, self._effects.of(call).does
        has_rules = any(clause.rule and clause.kind != "ending" for clause in self._program.clauses(routine))
        is_played = has_rules or ("pauses" if is_of_the_library(routine.span) else "rolls") in does
        inner = [*self.inside(routine, depth + 1)] if is_played else []
        given = [
            f"{in_words(parameter.name)}: {self._prose.words(one)}"
            for parameter, one in zip(routine.parameters, call.arguments, strict=True)
            if isinstance(one, m.Const) and one.span.text in call.span.text
        ]
        name = in_words(routine.name) + f" ({', '.join(given)})" * bool(given)
        yield from [(depth, _capital(name) + (":" if inner else ".")), *inner]

    def _deed(self, action: m.Action, depth: int) -> Iterator[Line]:
        """Only an action that can be told whole: a few fields are set, and no rule has a say."""
        routine = action.routine
        steps = [step for step in self._program.body(routine) if not _only_tells(step)]
        sets = [step for step in steps if isinstance(step, m.Assign) and isinstance(step.target, m.Read)]
        is_ruled = any(clause.kind != "ending" for clause in self._program.clauses(routine))
        if any(isinstance(one, m.Several) or not isinstance(one.type, Collection) for one in action.domains):
            return
        if 0 < len(sets) == len(steps) <= _LONGEST_DEED and not is_ruled and routine not in self._told:
            self._told.add(routine)
            yield depth, self._prose.deed(action, sets)

    def _offer(self, offer: m.Offer, is_known: bool) -> str:
        actions = [in_words(one.routine.name) for one in self._program.menus[offer.window].actions]
        how = "any number of actions" if offer.closes else "an action"
        which = f": {listing(actions, 'or')}" if is_known and actions else ""
        return f"{self._who(offer.side)} {'may take' if offer.passing else 'takes'} {how}{which}."

    def _who(self, side: m.Expr) -> str:
        side = m.unconverted(side)
        side = m.unconverted(self._choosers.get(side.variable, side)) if isinstance(side, m.Local) else side
        return _capital(self._prose.words(side))


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def _only_tells(step: m.Statement) -> bool:
    effect = step.effect if isinstance(step, m.Perform) else None
    return isinstance(effect, m.Builtin) and effect.op in (ops.LOG, ops.SHOW_BOARD)


def _questions(test: m.Expr) -> list[m.Part]:
    return [
        part
        for part in m.really(test)
        if isinstance(part, m.Ask | m.Offer) or (isinstance(part, m.Call) and part.routine.kind != "value")
    ]
