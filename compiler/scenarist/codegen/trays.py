"""The things from which several are chosen, as they lie in memory, and the walk through their selections."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum

from scenarist.analysis.footprint import rounded, size_of
from scenarist.analysis.totals import Totals
from scenarist.codegen import containers, groups, scalars
from scenarist.codegen.chance import FIGURES
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.tree import Problem
from scenarist.language.types import NUMBER, ListOf, SetOf
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.support.limits import MOST_SELECTIONS, MOST_SELECTIONS_WEIGHED

_REMEMBERED = 2**16
# Of so few things a strategy weighs every selection, so that its ties fall evenly.
_FEW = 8
_TOO_MANY = Problem(
    "limit",
    f"More than {MOST_SELECTIONS:,} selections had to be tried here.",
    "Write the conditions on the whole with sum, count, any and all. Or narrow the things, or add 'up to'.",
)


class Mark(IntEnum):
    """The odd ones are in the selection."""

    OUT = 0
    PICKED = 1
    # No legal selection holds it with those picked.
    BARRED = 2
    TRIED = 3
    # A `decide` has put it in.
    FIXED = 5


def insert(code: Emitter) -> None:
    """(figures, figure) keeps a list lowest first. There must be room."""
    figures, figure = code.parameters
    place = code.local(ir.load(figures))
    code.bump(figures)
    with code.loop() as settled:
        code.leave_if(ir.negated(place), settled)
        before = code.local(containers.item(code, FIGURES, figures, ir.op("-", place, 1)))
        code.leave_if(ir.op("<=", before, figure), settled)
        code.store(containers.slot(FIGURES, figures, place), before, 4)
        code.increase(place, -1)
    code.store(containers.slot(FIGURES, figures, place), figure, 4)


class Tray:
    """The least and the most to pick, how many are picked, the things from the lowest, and their marks."""

    def __init__(self, code: Emitter, several: m.Several, address: Value | None = None) -> None:
        self.code, self.several, self.kind = code, several, groups.kind_of(several)
        self.listed = ListOf(NUMBER, self.kind.most)
        self.size = 24 + size_of(self.listed) + rounded(self.kind.most)
        self.address = code.space(self.size) if address is None else address
        self._least, self._most, self._picked, self._things = (ir.add(self.address, 8 * n) for n in range(4))
        self._marks = ir.add(self._things, size_of(self.listed))
        self.many, self.picked = ir.load(self._things), ir.load(self._picked)
        self.least, self.most = ir.load(self._least), ir.load(self._most)

    def lay_out(self) -> None:
        code, several = self.code, self.several
        with code.scope():
            for at, figure in ((self._least, several.least), (self._most, several.most)):
                amount = code.pin(scalars.scalar(code, figure))
                code.store(at, ir.either(ir.op("<", amount, 0), 0, amount))
            code.store(self._things, 0)
            with containers.members(code, self.kind, groups.address(code, several.source)) as thing:
                code.helper(insert, self._things, thing)
        code.store(self._picked, 0)
        code.emit(ir.Clear(self._marks, self.many))

    def thing(self, index: Value) -> Value:
        return containers.item(self.code, FIGURES, self._things, index)

    def mark(self, index: Value) -> Value:
        return ir.load(ir.add(self._marks, index), 1)

    def set_mark(self, index: Value, mark: Value) -> None:
        self.code.store(ir.add(self._marks, index), mark, 1)

    def is_in(self, index: Value) -> Value:
        return ir.op("and", self.mark(index), 1)

    def is_open(self, index: Value) -> Value:
        """Of several that are alike, only the first that is not yet in may be added."""
        before = ir.op("-", index, 1)
        is_next: Value = 1
        if isinstance(self.kind, ListOf):
            differs = ir.op("!=", self.thing(before), self.thing(index))
            is_next = ir.either(index, ir.op("or", differs, self.is_in(before)), 1)
        return ir.either(self.mark(index), 0, is_next)

    def marked(self, mark: Mark) -> Callable[[Value], Value]:
        return lambda index: ir.op("==", self.mark(index), int(mark))

    @contextmanager
    def each(self, test: Callable[[Value], Value]) -> Iterator[Value]:
        code = self.code
        with code.scope(), code.below(self.many) as index, code.when(test(index)):
            yield index

    def index_of(self, figure: Value) -> Value:
        """Where this open member lies."""
        figure, found = self.code.local(figure), self.code.local(0)
        with self.each(lambda at: ir.either(ir.op("==", self.thing(at), figure), self.is_open(at), 0)) as at:
            self.code.set(found, at)
        return found

    def pick(self, index: Value, mark: Mark = Mark.PICKED) -> None:
        self.set_mark(index, int(mark))
        self.code.bump(self._picked)

    def put_back(self, index: Value, mark: Value) -> None:
        self.set_mark(index, mark)
        self.code.bump(self._picked, -1)

    def settle(self, keeps: Value) -> None:
        """Picks those that a walk was trying when it stopped, or else puts them back."""
        with self.each(self.marked(Mark.TRIED)) as index:
            self.set_mark(index, keeps)
            self.code.bump(self._picked, keeps)

    def start_again(self) -> None:
        with self.each(lambda index: ir.op("!=", self.mark(index), int(Mark.FIXED))) as index:
            self.code.bump(self._picked, ir.op("-", 0, self.is_in(index)))
            self.set_mark(index, int(Mark.OUT))

    def pick_all(self, figures: Value, mark: Mark = Mark.PICKED) -> Value:
        """Gives whether all of them, which are lowest first, were there."""
        code, found = self.code, self.code.local(0)

        def is_wanted(index: Value) -> Value:
            is_next = ir.op("==", self.thing(index), containers.item(code, FIGURES, figures, found))
            return ir.either(ir.op("<", found, ir.load(figures)), ir.either(self.mark(index), 0, is_next), 0)

        with self.each(is_wanted) as index:
            self.pick(index, mark)
            code.increase(found)
        return ir.op("==", found, ir.load(figures))

    def write(self, figures: Value, test: Callable[[Value], Value]) -> None:
        self.code.store(figures, 0)
        with self.each(test) as index:
            containers.append(self.code, self.listed, figures, self.thing(index), self.several.span)

    def gather(self, whole: Value | None = None) -> Value:
        """Binds the name of the whole to those that are in, as the set or list that the game reads."""
        code = self.code
        whole = code.bound[self.several.whole] = code.space(size_of(self.kind)) if whole is None else whole
        containers.empty(code, self.kind, whole)
        with self.each(self.is_in) as index:
            containers.append(code, self.kind, whole, self.thing(index), self.several.span)
        return whole

    def walk(
        self,
        tests: Sequence[m.Expr],
        readers: Sequence[m.Expr] | None,
        visit: Callable[[int], None],
        grows: Value = 1,
        advises: bool = False,
    ) -> None:
        """Visits the picks, and each larger selection, of a legal size. `visit` may break to its label.

        It leaves out what `tests` are sure to refuse; and, if `readers` are all that read the selection,
        what they could not tell from one that has been visited. Advice gives up where the rules would fault.
        """
        code, variable = self.code, self.several.whole
        analysis = Totals(code.unit.program, variable, code.bound)
        ceilings, totals = analysis.ceilings(tests), None if readers is None else analysis.of(readers)
        whole, path = self.gather(), code.space(4 * self.kind.most)
        size, depth, following, tries = code.local(self.picked), code.local(0), code.local(0), code.local(0)
        most = code.local(ir.either(ir.op("or", grows, ir.op("<", self.most, size)), self.most, size))
        code.bump(walks := code.unit.area("walks", 8))
        salt = code.local(ir.load(walks))
        with code.block() as finished:
            code.leave_if(ir.op(">", size, most), finished)
            for test in tests:
                if variable not in m.mentions(test):
                    scalars.branch(code, test, False, finished)
            with code.loop():
                code.increase(tries)
                code.leave_if(ir.op(">", tries, MOST_SELECTIONS_WEIGHED) if advises else 0, finished)
                code.fault_if(ir.op(">", tries, MOST_SELECTIONS), _TOO_MANY, self.several.span)
                with code.scope(), code.block() as judged:
                    with code.block() as hopeless:
                        for ceiling in ceilings:
                            scalars.branch(code, ceiling, False, hopeless)
                        if totals is not None:
                            with code.when(ir.op(">", self.many, _FEW) if advises else grows):
                                self._unless_met(totals, size, following, salt, hopeless)
                        code.leave_if(ir.op("<", size, self.least), judged)
                        visit(judged)
                        code.emit(ir.Break(judged))
                    code.set(following, self.many)
                with code.loop() as seeking:
                    left = ir.op("-", self.many, following)
                    can_grow = ir.op("and", ir.op("<", size, most), ir.op(">", left, 0))
                    with code.when(ir.op("and", can_grow, ir.op(">=", ir.op("+", size, left), self.least))):
                        index = code.local(following)
                        code.increase(following)
                        with code.when(ir.negated(self.is_open(index))):
                            code.emit(ir.Again(seeking))
                        code.store(ir.at(path, depth, 4), index, 4)
                        self._try(whole, index, 1, size, depth)
                        code.emit(ir.Break(seeking))
                    code.leave_if(ir.negated(depth), finished)
                    code.set(following, ir.load(ir.at(path, ir.op("-", depth, 1), 4), 4))
                    self._try(whole, following, -1, size, depth)
                    code.increase(following)
                if isinstance(self.kind, ListOf):
                    self.gather(whole)

    def _try(self, whole: Value, index: Value, step: int, *counts: Value) -> None:
        self.set_mark(index, int(Mark.TRIED if step > 0 else Mark.OUT))
        for count in counts:
            self.code.increase(count, step)
        if isinstance(self.kind, SetOf):
            change = containers.include if step > 0 else containers.exclude
            change(self.code, self.kind.table, whole, self.thing(index))

    def _unless_met(self, totals: list[m.Expr], size: Value, following: Value, salt: Value, met: int) -> None:
        """Breaks if this walk has met the same totals with at least as many things still to come."""
        code = self.code
        size_matters = ir.op("or", ir.op("<", self.most, self.many), ir.op("<", size, self.least))
        key = code.local(ir.either(size_matters, size, self.least))
        for total in totals:
            with code.scope():
                figure = scalars.scalar(code, total)
                code.set(key, ir.op("+", ir.unary("mix", ir.op("-", key, -1)), figure))
        code.set(key, ir.unary("mix", key))
        # The entry does not hang on the salt, so that a walk goes the same way whatever came before it.
        table = code.unit.area("totals met", 16 * _REMEMBERED)
        entry = code.local(ir.at(table, ir.op("and", key, _REMEMBERED - 1), 16))
        code.set(key, ir.op("xor", key, ir.unary("mix", ir.op("-", 0, salt))))
        is_same = ir.op("==", ir.load(entry), key)
        code.leave_if(ir.op("and", is_same, ir.op("<=", ir.load(ir.add(entry, 8)), following)), met)
        code.store(entry, key)
        code.store(ir.add(entry, 8), following)
