from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations, groupby

from scenarist.front.typecheck.constants import Constants
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.folding import known
from scenarist.linter.code import Code
from scenarist.linter.conditions import Conditions
from scenarist.linter.context import Context
from scenarist.linter.figures import FAR, Figures, between, common, just, union
from scenarist.linter.logic import Atom, Formula, atoms
from scenarist.support.diagnostics import Diagnostic, ScenarioError, Span

MISSING_FACE = Code(
    "missing-face",
    "warning",
    finds="A table of results for a roll has nothing for one of its faces.",
    why="""
        On that roll nothing happens, or the game stops with a fault. The table may be a chain of `if`s on
        one roll, a list or table that the roll picks a place in, or rows that are found by a column of
        faces. A chain that covers under two thirds of the faces is taken to mean it; so is one that ends in
        `else: nothing`.
    """,
    wrong="""
        procedure play:
          let die = roll(d6)
          if die <= 2: red wins "rout"
          else if die == 3: draw "stand-off"
          else if die >= 5: blue wins "rally"
    """,
    repaired="""
        procedure play:
          let die = roll(d6)
          if die <= 2: red wins "rout"
          else if die <= 4: draw "stand-off"
          else: blue wins "rally"
    """,
)
REPEATED_FACE = Code(
    "repeated-face",
    "warning",
    finds="A table of results for a roll has two for one face, or more results than there are faces.",
    why="One of the results comes up less often than it seems to, or never.",
    wrong="""
        procedure play:
          let die = roll(d6)
          if die in 1..3: red wins "rout"
          else if die in 3..6: blue wins "rally"
    """,
    repaired="""
        procedure play:
          let die = roll(d6)
          if die in 1..3: red wins "rout"
          else if die in 4..6: blue wins "rally"
    """,
)
_MOST_LOOK_UPS = 5000
# The tree has no step for it.
_ELSE_NOTHING = re.compile(r"\belse:(\s|#.*)*nothing\b")
Case = m.If | m.Conditional
_HOLDERS: tuple[type[m.Definition | m.Clause | m.Section | m.For | m.Loop | m.Private], ...]
_HOLDERS = m.Definition, m.Clause, m.Section, m.For, m.Loop, m.Private


def check(context: Context) -> Iterator[Diagnostic]:
    yield from context.shared(RollTables).found


def leaves(steps: m.Block, by_winning: bool = False) -> bool:
    """Whether the last step leaves the block. A win does so only if there is a winner."""
    match steps[-1] if steps else None:
        case m.If(condition=m.Const(value=1) as always, then=(m.Perform(effect=m.End() as end),)):
            return type(always) is m.Const and (by_winning or not end.arguments)
        case last:
            return isinstance(last, m.Return | m.Jump)


class RollTables:
    def __init__(self, context: Context) -> None:
        self._context, self._conditions = context, context.shared(Conditions)
        self.found: list[Diagnostic] = []
        # The conditions that are reported here.
        self.blamed: set[m.Part] = set()
        cases: list[Case] = [*context.every(m.If), *context.every(m.Conditional)]
        cases = [case for case in cases if context.is_new(case.span)]
        inner = set(map(_next, cases))
        for case in cases:
            if case not in inner and _next(case):
                self._chain(case)
        blocks = [way for case in cases if isinstance(case, m.If) for way in (case.then, case.otherwise)]
        for holder in _HOLDERS:
            blocks += [one.body for one in context.every(holder)]
        for block in blocks:
            if len(block) > 2 and context.is_new(block[0].span):
                self._series(block)
        for call in context.every(m.Builtin):
            # A base game may roll on a table that the target has changed.
            if call.op is ops.NTH and self._conditions.is_roll(call.arguments[1]):
                self._places(call)
            elif call.op in (ops.FIRST, ops.ONLY) and context.is_new(call.span):
                self._rows(call.arguments[0])

    def _roll(self, test: m.Expr) -> int | None:
        """The term of the roll that a condition tests, if it tests nothing else."""
        terms = {atom.term for atom in atoms(self._conditions.of(test))}
        value = self._conditions.named.get(min(terms)) if len(terms) == 1 else None
        return min(terms) if value and self._conditions.is_roll(value) else None

    def _chain(self, case: Case) -> None:
        tests = [case.condition]
        while following := _next(case):
            tests.append((case := following).condition)
        last = case.then[-1] if isinstance(case, m.If) and case.then else case.condition
        has_else = case.otherwise or _ELSE_NOTHING.search(case.span.file.text, last.span.end, case.span.end)
        if len(rolls := set(map(self._roll, tests))) == 1 and None not in rolls:
            self._cases(tests, bool(has_else), is_chain=True)

    def _series(self, block: m.Block) -> None:
        """Three or more `if`s in a row, each for some faces of one roll."""
        for roll, run in groupby(
            block,
            lambda step: self._roll(step.condition) if type(step) is m.If and not step.otherwise else None,
        ):
            steps = [step for step in run if isinstance(step, m.If)]
            if roll is not None and len(steps) > 2:
                # If the cases leave the block, what follows them is for the other faces.
                has_else = all(leaves(step.then, True) for step in steps) and steps[-1] is not block[-1]
                self._cases([step.condition for step in steps], has_else, is_chain=False)

    def _cases(self, tests: list[m.Expr], has_else: bool, is_chain: bool) -> None:
        formulas = [self._conditions.of(test) for test in tests]
        faces, taken = next(atoms(formulas[0])).possible, dict[m.Expr, Figures]()
        wanted = list(map(_wanted, formulas))
        overlaps = any(one & other & faces for one, other in combinations(wanted, 2))
        if not is_chain and overlaps and any(map(_is_open, wanted)):
            return  # Steps such as `>= 2` and `>= 4` add up.
        for test, asked in zip(tests, wanted, strict=True):
            for earlier, theirs in taken.items():
                # In a chain, `<= 4` after `<= 2` means what is left.
                if (twice := asked & theirs & faces) and not _is_open(asked):
                    message = f"A roll of {twice} already has a result."
                    first = ("The first is here.", earlier.span)
                    self.found.append(REPEATED_FACE.at(test.span, message, "Give each face once.", first))
                    self.blamed.update(m.walk(test))
                    break
            taken[test] = asked
        missing = faces - union(wanted)
        is_table = len(tests) > 2 or missing.size == 1
        if missing and not has_else and is_table and 3 * missing.size <= faces.size:
            # The line to mend is most likely one that stops just short of the gap.
            beside = [test for test in tests if taken[test] & just([missing.low - 1, missing.high + 1])]
            beside = sorted(beside or tests[-1:], key=lambda test: test not in self.blamed)
            notes = [("This is next to the gap too.", test.span) for test in beside[1:]]
            hint = "Give it one. If nothing should happen, end the chain with 'else: nothing'."
            self.found.append(
                MISSING_FACE.at(beside[0].span, f"A roll of {missing} has no result.", hint, *notes)
            )

    def _places(self, node: m.Builtin) -> None:
        """`results[roll(d6)]`."""
        things, faces = node.arguments[0], self._conditions.figures(node.arguments[1])
        if isinstance(things, m.Everything) and things.table.kind == "table":
            size, spans = things.table.size, things.table.row_spans or [things.table.span]
        elif (listed := known(things)) and isinstance(listed.value, tuple):
            given = things.formula if isinstance(things, m.Named) else None
            size, spans = len(listed.value), [(given or things).span]
        else:
            return
        span, notes = spans[min(faces.high, len(spans) - 1)], [("The roll is here.", node.span)]
        if not self._context.owns(span):
            span, notes = node.span, [("The results are here.", span)]
        if size == faces.high or not self._context.owns(span):
            return
        said = f"There are {size} results for a roll that goes up to {faces.high}"
        if size < faces.high:
            code, message = MISSING_FACE, f"{said}, so {faces - between(1, size)} has none."
        else:
            spare = "never comes" if size == faces.high + 1 else "ones never come"
            code, message = REPEATED_FACE, f"{said}, so the last {spare} up."
        self.found.append(code.at(span, message, "Give one result for each face.", *notes))

    def _rows(self, node: m.Expr) -> None:
        """`first(row in Table where die in row.faces)`."""
        if not (isinstance(node, m.Query) and node.where and isinstance(node.source, m.Everything)):
            return
        where, table, parts = node.where, node.source.table, list(m.walk(node.where))
        die = next((p for p in parts if isinstance(p, m.Local) and self._conditions.is_roll(p)), None)
        if table.kind != "table" or die is None:
            return
        faces, read = self._conditions.figures(die), {p.field for p in parts if isinstance(p, m.Read)}
        targets = (step.target for step in self._context.every(m.Assign))
        is_changed = any(isinstance(target, m.Read) and target.field in read for target in targets)
        if faces.size * table.size > _MOST_LOOK_UPS or is_changed:
            return
        try:
            rows = {
                face: [
                    row
                    for row in range(1, table.size + 1)
                    if Constants(_start).of(where, {node.variable: row, die.variable: face}).value
                ]
                for face in faces
            }
        except ScenarioError:
            return  # It depends on more than the roll.
        missing = just(face for face, found in rows.items() if not found)
        if 3 * missing.size > faces.size:
            return
        here = ("The roll is here.", node.span)

        def blamed(row: int) -> Span:
            return table.row_spans[row - 1] if self._context.owns(table.row_spans[row - 1]) else node.span

        if missing:
            beside = [row for face in (missing.low - 1, missing.high + 1) for row in rows.get(face, [])[:1]]
            notes = [("This is next to the gap too.", table.row_spans[row - 1]) for row in beside[1:]]
            message = f"No {table.name} is for a roll of {missing}."
            self.found.append(MISSING_FACE.at(blamed(beside[0]), message, "Give it to a row.", *notes, here))
        if not isinstance(where, m.Binary) or where.operator in ("==", "and", "or"):
            for face, found in rows.items():
                if len(found) > 1:
                    first = ("The first is here.", table.row_spans[found[0] - 1])
                    message = f"A roll of {face} already has a result."
                    self.found.append(
                        REPEATED_FACE.at(blamed(found[1]), message, "Give each face once.", first, here)
                    )


def _next(case: Case) -> Case | None:
    """What follows its `else`, if that is another case. The checker puts each ending in an `if yes`."""
    match case.otherwise:
        case (m.If() as other,) | (m.Conditional() as other) if type(other.condition) is not m.Const:
            return other
    return None


def _is_open(asked: Figures) -> bool:
    return bool(asked) and (asked.low == -FAR or asked.high == FAR)


def _start(stored: m.Field, indices: tuple[int, ...]) -> m.Constant:
    return stored.cells.get(indices, 0 if stored.start is None else stored.start)


def _wanted(formula: Formula) -> Figures:
    if isinstance(formula, Atom):
        return formula.wanted
    return (common if formula.needs_all else union)(map(_wanted, formula.parts))
