"""Writes a game's values, bans and conditions as data, with their source text, for `why` and `sheet`.

They are taken before weaving, while each rule's part can still be told from the rest.
`table/why/decoding.py` reads them back.
"""

import json
from collections.abc import Iterator
from pathlib import PurePath

from scenarist.analysis.effects import Analysis, forgets
from scenarist.front.link.linker import Linked
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.program import Explanation, Program
from scenarist.language.types import NUMBER, TEXT, TRUTH, Collection, Number, Ref, SetOf, Type, table_of
from scenarist.passes.suppose import suppose
from scenarist.rulebook.goals import Goal, goals, terms
from scenarist.rulebook.keys import with_keys_in_words
from scenarist.rulebook.origins import Origins, is_of_the_library
from scenarist.rulebook.prose import Prose
from scenarist.rulebook.sequence import sequence
from scenarist.rulebook.spending import Spending
from scenarist.runtime.compiled import written as w
from scenarist.runtime.compiled.memory import Tag
from scenarist.support.diagnostics import Span

_LONGEST_QUOTE = 160
_PLAIN = ("and", "or")
_TOLD = (ops.LOG, ops.SHOW_BOARD)


def formulas(program: Program, linked: Linked) -> str:
    """They stay one text in the compiled game, as few commands read them."""
    analysis = Analysis(program, ())
    outline, named = sequence(program, Prose(program), analysis), goals(program, Prose(program), analysis)
    prose, program, origins = Prose(program), suppose(with_keys_in_words(program)), Origins(linked)
    writer, ranks = _Writer(program), {routine: origins.rank(routine.span) for routine in program.sheets}
    values = [routine for routine in program.routines if routine.kind == "value"]
    asked = (part for part in _steps(program) if isinstance(part, m.Ask) and not part.automatic)
    written: w.Written = {
        "actions": [writer.action(action) for action in program.actions],
        "choices": [writer.choice(part) for part in asked],
        "explanations": [*map(writer.explanation, (*writer.spending.purses, *program.explanations))],
        "may pass": writer.number(next(routine for routine in values if routine.name == "may_pass")),
        "sheets": [writer.sheet(one, ranks[one][1]) for one in sorted(ranks, key=ranks.__getitem__)],
        "kits": [writer.sheet(routine) for routine in program.kits],
        "columns": [
            f.title for f in program.fields if f.table and not f.keys and not is_of_the_library(f.span)
        ],
        "sequence": outline,
        "terms": terms(program, Prose(program)),
        "goals": [writer.goal(goal) for goal in named],
        "victory": prose.victory(),
        "spells": prose.spells(),
        "own rules": origins.own_rules(),
        "rulings": origins.rulings(),
        "sources": origins.sources,
        "values": [],
        "procedures": [],
        "grids": writer.grids,
    }
    for routine in values:
        writer.number(routine)
    # Writing either may ask for more of both.
    procedures: list[list[w.Formula]] = []
    while writer.values[len(written["values"]) :] or writer.procedures[len(procedures) :]:
        written["values"] += map(writer.value, writer.values[len(written["values"]) :])
        procedures += map(writer.procedure, writer.procedures[len(procedures) :])
    written["procedures"] = procedures
    return json.dumps(written, separators=(",", ":"))


def _steps(program: Program) -> Iterator[m.Part]:
    definitions = (program.definition(routine) for routine in program.routines if routine.kind != "value")
    return m.walk(*(part for definition in definitions for part in m.children(definition)))


def has_secrets(program: Program) -> bool:
    if any(stored.seen_by for stored in program.fields) or any(action.secret for action in program.actions):
        return True
    return any(
        isinstance(part, m.Private)
        or (isinstance(part, m.Ask) and part.secret)
        or (isinstance(part, m.Builtin) and part.op is ops.LOG and len(part.arguments) > 1)
        for part in _steps(program)
    )


def _amounts(action: m.Action) -> Iterator[m.Expr]:
    """How many things each parameter of several takes, as requirements."""
    for several in (domain for domain in action.domains if isinstance(domain, m.Several)):
        many = m.Builtin(NUMBER, several.span, ops.COUNT, (make.local(several.whole, several.span),))
        yield m.Binary(TRUTH, several.span, ">=", many, several.least)
        yield m.Binary(
            TRUTH,
            several.span,
            "<=",
            many,
            m.Binary(NUMBER, several.span, "max", several.most, make.number(0, several.span)),
        )


def _quote(span: Span) -> str:
    words = " ".join(line.partition(" #")[0] for line in span.text.split("\n"))
    words = " ".join(words.split())
    return words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 3] + "..."


class _Writer:
    def __init__(self, program: Program) -> None:
        self._program, self.spending = program, Spending(program)
        self._tables = {table: number for number, table in enumerate(program.tables.values())}
        self._slots: dict[m.Variable, int] = {}
        self._numbers: dict[m.Routine, int] = {}
        self.values: list[m.Routine] = []
        # Those that are supposed, or tried for their price.
        self.procedures: list[m.Routine] = []
        self.grids: dict[str, dict[str, int]] = {}

    def number(self, routine: m.Routine) -> int:
        if routine not in self._numbers:
            listed = self.values if routine.kind == "value" else self.procedures
            self._numbers[routine] = len(listed)
            listed.append(routine)
        return self._numbers[routine]

    def procedure(self, routine: m.Routine) -> list[w.Formula]:
        """Its steps, with its rules in them. Its parameters take the first slots."""
        self._slots = {parameter: place for place, parameter in enumerate(routine.parameters)}
        return self._steps(self.spending.body(routine))

    def explanation(self, hint: Explanation) -> w.Explanation:
        parameters, body = hint.routine.parameters, self.spending.body(hint.routine)
        needs = max((place for place, one in enumerate(parameters, 1) if one in m.mentions(*body)), default=0)
        steps = self.procedure(hint.routine)
        return {"on": hint.on, "key": hint.key, "unit": hint.unit, "needs": needs, "body": steps}

    def _tag(self, kind: Type | None) -> int:
        kind = kind.element if isinstance(kind, Collection) else kind
        if isinstance(kind, Ref):
            return Tag.TABLES + self._tables[kind.table]
        return int(Tag.TEXT if kind == TEXT else Tag.TRUTH if kind == TRUTH else Tag.NUMBER)

    def _shape(self, kind: Type | None) -> w.Shape:
        return "set" if isinstance(kind, SetOf) else "list" if isinstance(kind, Collection) else "one"

    def _slot(self, variable: m.Variable) -> int:
        return self._slots.setdefault(variable, len(self._slots))

    def _routine(self, routine: m.Routine) -> w.Signature:
        self._slots = {parameter: place for place, parameter in enumerate(routine.parameters)}
        clauses: list[w.Clause] = [
            {
                "kind": clause.kind,
                "rule": clause.rule,
                "text": _quote(clause.span),
                "when": self._node(clause.when),
                "value": self._nodes(clause.value)[0],
                "despite": clause.despite,
            }
            for clause in self._program.clauses(routine)
            if clause.value is not None or clause.kind in ("forbid", "allow")
        ]
        parameters = [
            w.Parameter(name=p.name, holds=self._tag(p.type), shape=self._shape(p.type))
            for p in routine.parameters
        ]
        return {"name": routine.name, "parameters": parameters, "clauses": clauses}

    def value(self, routine: m.Routine) -> w.Value:
        return {
            **self._routine(routine),
            "holds": self._tag(routine.result),
            "shape": self._shape(routine.result),
            "body": self._steps(self._program.body(routine)),
        }

    def goal(self, goal: Goal) -> w.Goal:
        self._slots = {goal.variable: 0} if goal.variable else {}
        each = (self._tag(goal.among.type), self._node(goal.among)) if goal.among else None
        holds = self._tag(goal.rows.type)
        return {"title": goal.title, "holds": holds, "rows": self._node(goal.rows), "each": each}

    def sheet(self, routine: m.Routine, is_added: bool = False) -> w.Sheet:
        self._slots, place, first = {}, routine.span.place(), self._program.body(routine)[0]
        table = table_of(first.variable.type) if isinstance(first, m.For) else None
        return {
            "file": PurePath(place.file).name,
            "line": place.line,
            "of": table.name if table else "",
            "added": is_added,
            "body": self._steps(self._program.body(routine)),
        }

    def choice(self, asked: m.Ask) -> w.Choice:
        chooser = asked.chooser
        while isinstance(chooser, m.Convert):
            chooser = chooser.value
        paying = self.spending.paying_for(asked)
        self._slots = {chooser.variable if isinstance(chooser, m.Local) else m.Variable("", TRUTH): 0}
        return {
            "name": asked.variable.name,
            "line": asked.span.line,
            "holds": self._tag(asked.variable.type),
            "options": self._node(asked.options),
            "paying": self.number(paying) if paying else None,
        }

    def action(self, action: m.Action) -> w.Action:
        paying = self.spending.paying(action)
        return {
            **self._routine(action.routine),
            "windows": [window.name for window in action.windows],
            "domains": [self._node(domain) for domain in action.domains],
            "requires": [
                {"text": _quote(test.span), "holds": self._node(test)}
                for whole in (*_amounts(action), *action.requirements)
                for test in m.conjuncts(whole)
            ],
            "saying": self._node(action.saying),
            "paying": self.number(paying) if paying else None,
        }

    def _nodes(self, *parts: m.Expr | None) -> list[w.Formula | None]:
        return [None if part is None else self._node(part) for part in parts]

    def _node(self, part: m.Expr) -> w.Formula:
        is_set = isinstance(part.type, SetOf)
        is_quoted = part.type == TRUTH or isinstance(part.type, Collection)
        text = _quote(part.span) if is_quoted and not isinstance(part, m.Call | m.Convert) else ""
        match part:
            case m.Const():
                held = part.value
                return [
                    "constant",
                    text,
                    (sorted(set(held)) if is_set else held) if type(held) is tuple else held,
                ]
            case m.Local():
                return ["local", text, self._slot(part.variable)]
            case m.Read():
                return ["read", text, part.field.title, part.lenient, self._nodes(*part.indices)]
            case m.Binary() if part.operator in _PLAIN:
                return [part.operator, "", *self._nodes(part.left, part.right)]
            case m.Binary():
                tag = max(self._tag(part.left.type), self._tag(part.right.type))
                return ["binary", text, part.operator, tag, *self._nodes(part.left, part.right)]
            case m.Conditional():
                return ["either", "", *self._nodes(part.condition, part.then, part.otherwise)]
            case m.Convert() if is_set:
                return ["convert", "", True, True, self._node(part.value)]
            case m.Convert():
                return self._node(part.value)
            case m.Everything():
                return ["everything", text, self._tables[part.table]]
            case m.Query():
                operands = self._nodes(part.source, part.where, part.each)
                quoted = text if part.each else ""
                return ["query", quoted, self._slot(part.variable), *operands, part.flatten, is_set]
            case m.Ranked():
                source, *ranks = self._nodes(part.source, *part.ranks)
                return ["ranked", text, self._slot(part.variable), source, ranks, part.sort]
            case m.Search():
                operands = self._nodes(part.start, part.steps, part.to, part.cost, part.within, part.goal)
                slots = self._slot(part.here), self._slot(part.step)
                return ["search", text, *slots, *operands, self._tag(part.step.type)]
            case m.Supposing():
                said = " and ".join(dict.fromkeys(_quote(step.span) for step in part.steps))
                return ["supposing", said, self._steps(part.steps), self._node(part.value)]
            case m.New():
                starts = {f.title: f.start for f in self._program.fields if part.table in f.axes}
                given = [
                    [self._target(f), self._node(one)]
                    for f, one in zip(part.fields, part.values, strict=True)
                ]
                return ["new", "", self._tables[part.table], starts, given]
            case m.Call() if part.routine.kind != "value":
                return ["run", "", self.number(part.routine), self._nodes(*part.arguments)]
            case m.Ask() | m.Offer():
                return ["function", "", ops.FAIL.name, False, []]
            case m.Several():
                return self._node(part.source)
            case m.Call():
                return ["call", "", self.number(part.routine), self._nodes(*part.arguments)]
        assert isinstance(part, m.Builtin), part
        return self._builtin(part, text, is_set)

    def _builtin(self, call: m.Builtin, text: str, is_set: bool) -> w.Formula:
        arguments = self._nodes(*call.arguments)
        match call.op:
            case ops.TEXT | ops.PLAIN_NAME:
                return [call.op.name, "", [self._tag(part.type) for part in call.arguments], arguments]
            case ops.LOOKUP:
                assert isinstance(call.type, Ref)
                grid = call.type.table
                places = {",".join(map(str, point)): row for point, row in grid.points.items()}
                self.grids.setdefault(grid.name, places)
                return ["lookup", "", grid.name, *arguments]
            case ops.IN:
                # `x not in things` is the denial of a test that has its span.
                member, things = (_quote(part.span) for part in call.arguments)
                text = f"{member} in {things}" if text.startswith(f"{member} not in ") else text
                return ["in", text, self._tag(call.arguments[0].type), *arguments]
            case ops.NOT | ops.ANY | ops.COUNT | ops.SEES:
                return [call.op.name, "" if call.op is ops.NOT else text, *arguments]
        return ["function", text, call.op.name, is_set, arguments]

    def _target(self, stored: m.Field) -> w.Formula:
        """A field that is written, with the range that it is clamped to."""
        kind = stored.type
        return [
            stored.title,
            [kind.low, kind.high, kind.step] if stored.clamped and isinstance(kind, Number) else None,
        ]

    def _steps(self, body: m.Block) -> list[w.Formula]:
        """Without those that only tell, and those that cannot be reached without an answer."""
        written: list[w.Formula] = []
        for step in body:
            if not (
                isinstance(step, m.Perform) and isinstance(step.effect, m.Builtin) and step.effect.op in _TOLD
            ):
                is_asking = isinstance(step, m.If) and isinstance(step.condition, m.Ask | m.Offer)
                written.append(["stop"] if is_asking else self._step(step))
            if written[-1:] == [["stop"]]:
                break
        return written

    def _step(self, step: m.Statement) -> w.Formula:
        match step:
            case m.Let():
                return ["set", self._slot(step.variable), "=", False, self._node(step.value)]
            case m.Assign(target=m.Local() as target):
                is_set = isinstance(target.type, SetOf)
                return ["set", self._slot(target.variable), step.operator, is_set, self._node(step.value)]
            case m.Assign(target=m.Read() as read):
                return [
                    "write",
                    self._target(read.field),
                    self._nodes(*read.indices),
                    step.operator,
                    self._node(step.value),
                ]
            case m.Section():
                return ["section", self._steps(step.body)]
            case m.For(variable=m.Variable(type=Ref(table))) if table.kind == "piece":
                piece = make.local(step.variable, step.span)
                in_play = m.Builtin(
                    TRUTH, step.span, ops.IN, (piece, m.Everything(SetOf(table), step.span, table))
                )
                body = [["if", self._node(in_play), self._steps(step.body), []]]
                return ["for", self._slot(step.variable), self._node(step.source), body]
            case m.If():
                return ["if", self._node(step.condition), self._steps(step.then), self._steps(step.otherwise)]
            case m.For():
                return ["for", self._slot(step.variable), self._node(step.source), self._steps(step.body)]
            case m.Loop():
                return ["loop", self._steps(step.body)]
            case m.Jump():
                return [step.to]
            case m.Return() if step.value is not None:
                return ["return", _quote(step.value.span), self._node(step.value)]
            case m.Perform(effect=m.Put() as put):
                return ["put", put.is_heading, self._node(put.arguments[0])]
            case m.Perform(effect=m.Look() as hint):
                return ["hint", hint.key, [[self._tag(one.type), self._node(one)] for one in hint.arguments]]
            case m.Return():
                return ["return"]
            case m.Perform(effect=m.Reset(stored=stored)):
                return ["reset", stored.title, stored.start, list(stored.cells.items())]
            case m.Perform(effect=m.Builtin(op=ops.REMOVE, arguments=[piece])):
                holders = [f.title for f in self._program.fields if forgets(f, table_of(piece.type))]
                return ["remove", self._tag(piece.type), self._node(piece), holders]
            case m.Perform(
                effect=m.Call() | m.New() | m.End() | m.Builtin(op=ops.TAKE | ops.REVEAL | ops.CONCEAL)
            ):
                return ["do", self._node(step.effect)]
        return ["stop"]
