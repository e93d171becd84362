"""Writes the code of a typed tree as text, for people. It reads like the language, but nothing parses it.

The marks of optimizations stand in square brackets. Routines that share a name are numbered, as in `move'2`.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields

from scenarist.language import notes
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TRUTH, ListOf, Number, Ref, SetOf, Type, table_of

_OPEN_ENDED = (
    m.Conditional,
    m.Convert,
    m.Query,
    m.Ranked,
    m.Search,
    m.Flood,
    m.Supposing,
    m.Ask,
    m.Several,
    m.Offer,
)
_NOT_DETAILS = ("type", "span", "op", "arguments", "places", "hint")


def printed(program: Program) -> str:
    """A paragraph for each routine, action, window, `decide`, line of a strategy and track."""
    printer = _Printer(program)
    paragraphs = [printer.routine(routine, one) for routine, one in program.definitions.items()]
    paragraphs += map(printer.lines, (*program.actions, *program.decides, *program.tactics, *program.tracks))
    paragraphs += (
        [f"window {w.name} may pass when {printer.text(test)}"] for w, test in program.windows.items()
    )
    paragraphs += ([f"index {stored.title}"] for stored in program.fields if stored in program.indexed)
    return "\n\n".join(map("\n".join, paragraphs)) + "\n"


def _type(kind: Type) -> str:
    match kind:
        case Number():
            return "number" if kind == Number() else kind.extent
        case Ref(table, optional):
            return table.name + " or none" * optional
        case SetOf(table):
            return f"set of {table.name}"
        case ListOf(element, most):
            return f"list of {_type(element)} up to {most}"
    return str(kind)


def _constant(kind: Type, value: m.Constant) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, tuple):
        element = kind.element if isinstance(kind, SetOf | ListOf) else kind
        members = ", ".join(_constant(element, member) for member in value)
        return f"{{{members}}}" if isinstance(kind, SetOf) else f"[{members}]"
    if isinstance(kind, Number) or kind == TRUTH:
        return ("no", "yes")[value] if kind == TRUTH else str(value)
    table = table_of(kind)
    if not (value and table):
        return "none"
    return f"{table.name} {value}" if table.kind == "piece" else table.rows[value - 1]


def _marks(**marks: object) -> str:
    return "".join(f" [{name}]" for name, is_set in marks.items() if is_set)


class _Printer:
    def __init__(self, program: Program) -> None:
        self._program, self._uses = program, Counter[str]()
        self._names: dict[m.Routine, str] = {}
        self._advice: list[m.Tactic] = []
        for routine in program.definitions:
            self._name(routine)

    def _name(self, routine: m.Routine) -> str:
        if routine not in self._names:
            self._uses[routine.name] += 1
            self._names[routine] = f"{routine.name}'{self._uses[routine.name]}".removesuffix("'1")
        return self._names[routine]

    def routine(self, routine: m.Routine, one: m.Definition) -> list[str]:
        parameters = ", ".join(f"{p.name}: {_type(p.type)}" for p in routine.parameters)
        head = f"{routine.kind} {self._name(routine)}" + f"({parameters})" * bool(parameters)
        head += f" gives {_type(routine.result)}" if routine.result else ""
        form = one.form + f" in {one.entries}" * bool(one.entries)
        head += _marks(**{form: form != "called"}, harmless=one.harmless)
        beliefs = self._block("in strategies", one.beliefs) if one.beliefs else ()
        return [*self._block(head, (*one.body, *one.clauses)), *(f"  {line}" for line in beliefs)]

    def _block(self, head: str, body: tuple[m.Node, ...]) -> Iterator[str]:
        yield f"{head}:" if body else f"{head}: nothing"
        for step in body:
            yield from (f"  {line}" for line in self.lines(step))

    def lines(self, part: m.Node) -> list[str]:
        """The advice to bots in a choice follows the first line of the step that asks."""
        lines = self._lines(part)
        first, advice, self._advice = next(lines), self._advice, []
        return [first, *(f"  {line}" for tactic in advice for line in self.lines(tactic)), *lines]

    def _lines(self, part: m.Node) -> Iterator[str]:
        text, given = self.text, self._given
        match part:
            case m.Let():
                yield f"let {part.variable.name} = {text(part.value)}"
            case m.Assign():
                yield f"{text(part.target)} {part.operator.strip('=')}= {text(part.value)}"
            case m.If():
                yield from self._block(f"if {text(part.condition)}", part.then)
                yield from self._block("else", part.otherwise) if part.otherwise else ()
            case m.For():
                yield from self._block(f"for {part.variable.name} in {text(part.source)}", part.body)
            case m.Loop() | m.Section():
                yield from self._block(type(part).__name__.lower(), part.body)
            case m.Private():
                head = f"simultaneously {part.variable.name} in" if part.variable else "draft by"
                yield from self._block(f"{head} {text(part.sides)}", part.body)
            case notes.Remembering() | notes.Round():
                names = ", ".join(one.name for one in getattr(part, "variables", ()))
                yield from self._block(f"{type(part).__name__.lower()} {names}".strip(), part.body)
            case notes.Note():
                details = ((one.name, getattr(part, one.name)) for one in fields(part) if one.name != "span")
                shown = (f"{name}: {self._detail(value)}" for name, value in details if value)
                yield f"note {type(part).__name__.lower()}({', '.join(shown)})"
            case m.Jump():
                yield part.to
            case m.Return():
                yield f"return {text(part.value)}" if part.value else "return"
            case m.Perform():
                yield text(part.effect)
            case m.Clause():
                head = f"rule {part.rule}: " * bool(part.rule) + part.kind
                head += f" {self._inner(part.value)}" if part.value else ""
                head += f" despite {part.despite}" * bool(part.despite) + given(when=part.when)
                yield from self._block(head, part.body) if part.body else [head]
            case m.Action():
                windows = ", ".join(window.name for window in part.windows) or "no window"
                yield f"offer {self._name(part.routine)} during {windows}{' secretly' * part.secret}:"
                for parameter, domain in zip(part.routine.parameters, part.domains, strict=True):
                    yield f"  {parameter.name} from {text(domain)}"
                yield from (f"  require {text(test)}" for test in part.requirements)
                yield f"  saying {text(part.saying)}"
            case m.Decide() | m.Tactic():
                verb = "decide" if isinstance(part, m.Decide) else "pass" if part.passes else "prefer"
                action = f" {self._name(part.action)}" if part.action else ""
                yield verb + action + given(given=part.applies, when=part.when, by=part.ranks)
            case m.Track():
                moment = f" {part.moment} {self._name(part.on)}" if part.on else ""
                yield f"track {part.name}{moment}" + given(when=part.when, of=part.value)

    def _given(self, **parts: m.Expr | tuple[m.Expr, ...] | None) -> str:
        """Each word, with what follows it, unless that is nothing or a `when yes`."""
        return "".join(
            f" {word} {self._list(part) if isinstance(part, tuple) else self._inner(part)}"
            for word, part in parts.items()
            if part and not (word in ("when", "given") and type(part) is m.Const and part.value)
        )

    def _list(self, parts: tuple[m.Expr, ...]) -> str:
        return ", ".join(map(self._inner if parts[1:] else self.text, parts))

    def _inner(self, part: m.Expr) -> str:
        return f"({self.text(part)})" if isinstance(part, _OPEN_ENDED) else self.text(part)

    def _operand(self, part: m.Expr) -> str:
        return f"({self.text(part)})" if isinstance(part, m.Binary) else self._inner(part)

    def text(self, part: m.Expr) -> str:
        inner, given = self._inner, self._given
        match part:
            case m.Named():
                return part.name
            case m.Const():
                return _constant(part.type, part.value)
            case m.Recalled():
                return part.variable.name + _marks(guarded=part.guarded, **{part.use: part.use})
            case m.Local():
                return part.variable.name
            case m.Everything():
                return part.table.name
            case m.Read():
                owned = part.field.table is not None
                owner = inner(part.indices[0]) + ("?." if part.lenient else ".") if owned else ""
                keys = f"({self._list(part.indices[owned:])})" * bool(part.field.keys)
                return owner + part.field.name + keys + _marks(guarded=part.guarded, **{part.use: part.use})
            case m.Binary(operator="and"):
                return " and ".join(self._test(test) for test in m.conjuncts(part))
            case m.Binary():
                return f"{self._operand(part.left)} {part.operator} {self._operand(part.right)}"
            case m.Conditional():
                return f"{inner(part.then)} if {inner(part.condition)} else {inner(part.otherwise)}"
            case m.Convert():
                kind = f"{'openly ' * isinstance(part, m.Openly)}as {_type(part.type)}"
                return f"{self._operand(part.value)} {kind}{_marks(harmless=part.harmless)}"
            case m.Query():
                each = f"{'all of ' * part.flatten}{inner(part.each)} for " if part.each else ""
                indexed = part.lookup and f"index {part.lookup.parts(part)[0].title}"
                marks = _marks(**{str(indexed): indexed}, harmless=part.harmless, deferred=part.deferred)
                return f"{each}{part.variable.name} in {inner(part.source)}{given(where=part.where)}{marks}"
            case m.Ranked():
                verb = "sorted" if part.sort else "highest"
                return f"{verb} {part.variable.name} in {inner(part.source)}{given(by=part.ranks)}"
            case m.Search():
                steps = f"{part.step.name} in {inner(part.steps)}"
                limits = given(to=part.to, costing=part.cost, within=part.within, until=part.goal)
                limits += _marks(harmless=part.harmless, **{f"charted in {part.charts}": part.charts})
                return f"search {part.here.name} from {inner(part.start)} by {steps}{limits}"
            case m.Flood():
                limits = given(within=part.within, until=part.goal)
                return f"flood {part.latest.name} from {inner(part.start)} to {inner(part.onward)}{limits}"
            case m.Listed():
                return f"listed({self._list(part.arguments)}) [of {len(part.results)}]"
            case m.Sift():
                return f"sift({self._list(part.arguments)}){_marks(harmless=part.harmless)}"
            case m.Shifted():
                steps = ", ".join(str(by) for by, _ in part.shifts)
                return f"shifted({self._list(part.arguments)}) [by {steps}]"
            case m.Supposing():
                steps = "; ".join(line.strip() for step in part.steps for line in self._lines(step))
                return f"{inner(part.value)} supposing {steps}{_marks(guarded=part.guarded)}"
            case m.Call():
                return f"{self._name(part.routine)}({self._list(part.arguments)})"
            case m.New():
                values = (f"{f.name}: {inner(one)}" for f, one in zip(part.fields, part.values, strict=True))
                return f"new {part.table.name}({', '.join(values)})"
            case m.Ask():
                self._advice += part.tactics
                verb = "decides" if part.automatic else "may choose" if part.may_pass else "chooses"
                how = " secretly" * part.secret + " unless obvious" * part.unless_obvious
                asked = f"{inner(part.chooser)} {verb} {part.variable.name} in {inner(part.options)}"
                return asked + how + given(saying=part.saying) + _marks(unlisted=part.unlisted)
            case m.Several():
                each = f"{part.member.name} in " * bool(part.member.name)
                amount = f"{inner(part.least)} to {inner(part.most)} of {each}{inner(part.source)}"
                return amount + given(given=part.holds, decided=part.directives)
            case m.Directive():
                weighs = "whole" if part.of_whole else "member"
                return f"({weighs}{given(given=part.applies, when=part.when, by=part.ranks)})"
            case m.Weighed():
                terms = ", ".join(f"{term.slot}: {inner(term.figure)}" for term in part.terms)
                return f"{inner(part.start)} + weighed from {inner(part.first)} ({terms})"
            case m.Tried():
                return f"tried {inner(part.value)}"
            case m.Offer():
                passing = f' or "{part.passing}"' if part.passing else ""
                return f"offer {part.window.name} to {inner(part.side)}{passing}"
        assert isinstance(part, m.Builtin), part
        details = ((f.name, getattr(part, f.name)) for f in fields(part) if f.name not in _NOT_DETAILS)
        shown = [f"{name}: {self._detail(value)}" for name, value in details if value is not None]
        shown[:0] = [self._list(part.arguments)] if part.arguments else []
        return f"{part.op.name.replace(' ', '_')}({', '.join(shown)})"

    def _test(self, test: m.Expr) -> str:
        is_looser = isinstance(test, m.Binary) and test.operator == "or"
        return self._operand(test) if is_looser else self._inner(test)

    def _detail(self, value: object) -> str:
        match value:
            case m.Expr():
                return self.text(value)
            case notes.Cells():
                return value.stored.title + (f" of {self.text(value.row)}" if value.row else "")
            case tuple() if value and isinstance(value[0], m.Node):
                return f"[{', '.join(map(self._detail, value))}]"
            case m.Routine():
                return self._name(value)
            case m.Field():
                return value.title
            case m.Problem():
                return value.code
            case m.Ending():
                return " ".join(filter(None, (value.outcome, value.grade, f'"{value.label}"')))
        return json.dumps(value, ensure_ascii=False)
