from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck.constants import Constants
from scenarist.language.tree import Const, Constant, Everything, Field, Local, Query, Read, walk
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.figures import FAR, Figures, between, just
from scenarist.linter.formulas import Formulas
from scenarist.linter.logic import Atom, Formula, atoms
from scenarist.linter.written import bare, new_nodes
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
_EXITS = ("return", "break", "skip", "cancel", "win", "draw", "loss")
_MOST_LOOK_UPS = 5000


def check(context: Context) -> Iterator[Diagnostic]:
    yield from context.shared(RollTables).found


class RollTables:
    def __init__(self, context: Context) -> None:
        self._context, self._meaning = context, context.meanings.of
        self._formulas = context.shared(Formulas)
        self._ranges = self._formulas.ranges
        self.found: list[Diagnostic] = []
        # The conditions that are reported here.
        self.blamed: set[Node] = set()
        nodes = context.shared(new_nodes)
        if any(node.kind == "call" and node.parts[0] == "roll" for node in nodes):
            inner = {bare(n.parts[2]) for n in nodes if n.kind in ("if", "conditional") and n.parts[2]}
            for node in nodes:
                if node.kind in ("if", "conditional") and node not in inner:
                    self._chain(node)
                elif node.kind == "block":
                    self._series(node)
                elif node.kind == "call" and node.parts[0] in ("first", "only") and node.parts[1]:
                    self._rows(bare(node.parts[1].parts[0].parts[1]))
        # A base game may roll on a table that the target has changed.
        for node in self._meaning:
            if node.kind == "index" and len(node.parts) == 2 and self._ranges.is_roll(node.parts[1]):
                self._places(node)

    def _faces(self, test: Node) -> tuple[Atom, Figures] | None:
        """If a condition tests one roll and nothing else: that roll, and the figures that it asks for."""
        formula = self._formulas.of(test)
        found = list(atoms(formula))
        if len({atom.term for atom in found}) != 1 or found[0].term not in self._formulas.written:
            return None
        is_roll = self._ranges.is_roll(self._formulas.written[found[0].term])
        return (found[0], _wanted(formula)) if is_roll else None

    def _chain(self, start: Node) -> None:
        tests, node = list[Node](), start
        while node is not None and (node := bare(node)).kind == start.kind:
            tests.append(node.parts[0 if node.kind == "if" else 1])
            node = node.parts[2]
        if len(tests) > 1:
            self._cases(tests, has_else=node is not None, is_chain=True)

    def _series(self, block: Node) -> None:
        """Three or more `if`s in a row, each for some faces of one roll."""
        runs: list[list[Node]] = []
        last = None
        for step in block.parts:
            faces = self._faces(step.parts[0]) if step.kind == "if" and step.parts[2] is None else None
            if faces:
                runs += [] if faces[0].term == last else [[]]
                runs[-1].append(step.parts[0])
            last = faces[0].term if faces else None
        for tests in runs:
            if len(tests) > 2:
                # If the cases leave the block, what follows them is for the other faces.
                steps = [step for step in block.parts if step.kind == "if" and step.parts[0] in tests]
                leave = all(step.parts[1].parts[-1].kind in _EXITS for step in steps)
                self._cases(tests, has_else=leave and steps[-1] is not block.parts[-1], is_chain=False)

    def _cases(self, tests: list[Node], has_else: bool, is_chain: bool) -> None:
        cases = [found for test in tests if (found := self._faces(test))]
        if len(cases) < len(tests) or len({roll.term for roll, _ in cases}) > 1:
            return
        faces, taken = cases[0][0].possible, dict[Node, Figures]()
        wanted = [asked for _, asked in cases]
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
                    self.blamed.update(test.walk())
                    break
            taken[test] = asked
        missing = faces
        for asked in taken.values():
            missing -= asked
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

    def _places(self, node: Node) -> None:
        """`results[roll(d6)]`."""
        things, faces = self._meaning.get(node.parts[0]), self._ranges.of(node.parts[1])
        if isinstance(things, Everything) and things.table.kind == "table":
            size, spans = things.table.size, things.table.row_spans or [things.table.span]
        elif isinstance(things, Const) and isinstance(things.value, tuple):
            size, name = len(things.value), things.span.text
            given = [
                d for d in self._context.linked.declarations if d["kind"] == "const" and d["name"] == name
            ]
            spans = [given[0]["is"].span if given else things.span]
        else:
            return
        span, notes = spans[min(faces.high, len(spans) - 1)], [("The roll is here.", node.span)]
        if not self._context.owns(span):
            span, notes = node.span, [("The results are here.", span)]
        if size == faces.high or not self._context.owns(span):
            return
        said = f"There are {size} results for a roll that goes up to {faces.high}"
        if size < faces.high:
            message = f"{said}, so {faces - between(1, size)} has none."
            self.found.append(MISSING_FACE.at(span, message, "Give one result for each face.", *notes))
        else:
            message = (
                f"{said}, so the last {'never comes' if size == faces.high + 1 else 'ones never come'} up."
            )
            self.found.append(REPEATED_FACE.at(span, message, "Give one result for each face.", *notes))

    def _rows(self, node: Node) -> None:
        """`first(row in Table where die in row.faces)`."""
        query = self._meaning.get(node)
        if node.kind != "narrowed" or not isinstance(query, Query) or query.where is None:
            return
        where, source = bare(node.parts[1]), query.source
        dice = [part for part in where.walk() if part.kind == "name" and self._ranges.is_roll(part)]
        die = self._meaning[dice[0]] if dice else None
        if not isinstance(source, Everything) or source.table.kind != "table" or not isinstance(die, Local):
            return
        faces, table = self._ranges.of(dice[0]), source.table
        read = {part.field for part in walk(query.where) if isinstance(part, Read)}
        if faces.size * table.size > _MOST_LOOK_UPS or not read.isdisjoint(self._assigned()):
            return
        try:
            rows = {
                face: [
                    row
                    for row in range(1, table.size + 1)
                    if Constants(_start).of(query.where, {query.variable: row, die.variable: face}).value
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
        if where.kind != "comparison" or where.parts[1] == "==":
            for face, found in rows.items():
                if len(found) > 1:
                    first = ("The first is here.", table.row_spans[found[0] - 1])
                    message = f"A roll of {face} already has a result."
                    self.found.append(
                        REPEATED_FACE.at(blamed(found[1]), message, "Give each face once.", first, here)
                    )

    def _assigned(self) -> set[Field]:
        targets = (
            self._meaning.get(node.parts[0])
            for node in self._context.shared(new_nodes)
            if node.kind in ("assign", "change")
        )
        return {target.field for target in targets if isinstance(target, Read)}


def _is_open(asked: Figures) -> bool:
    return bool(asked) and (asked.low == -FAR or asked.high == FAR)


def _start(stored: Field, indices: tuple[int, ...]) -> Constant:
    return stored.cells.get(indices, 0 if stored.start is None else stored.start)


def _wanted(formula: Formula) -> Figures:
    if isinstance(formula, Atom):
        return formula.wanted
    found = ~Figures() if formula.needs_all else Figures()
    for part in formula.parts:
        found = found & _wanted(part) if formula.needs_all else found | _wanted(part)
    return found
