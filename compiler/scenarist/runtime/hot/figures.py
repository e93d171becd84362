"""Writes new code one operation at a time, and leaves out each whose result is known already."""

from bisect import bisect_right
from collections.abc import Sequence

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Step, Value
from scenarist.runtime.hot import facts
from scenarist.runtime.hot.facts import ANYTHING, BY_SIZE, TRUTH, Cell, Facts, Figure, Range, covers, hull

_EITHER_WAY = ("+", "*", "and", "or", "xor", "==")
_TESTS = ("==", "<", "u>", "not")
_FORMATS = {1: "B", 2: "h", 4: "i", 8: "q"}
_LONGEST_SURVEY = 2**12


class Constants:
    """The stretches of memory that nothing writes, each with its address."""

    def __init__(self, stretches: Sequence[tuple[int, bytes]]) -> None:
        self._stretches, self._starts = stretches, [start for start, _ in stretches]

    def within(self, cell: Cell) -> Range | None:
        """What a load may give, if it is sure to read constants."""
        if not (place := bisect_right(self._starts, cell.start)):
            return None
        start, data = self._stretches[place - 1]
        if cell.end > min(start + len(data), cell.start + _LONGEST_SURVEY):
            return None
        if cell.start % cell.size or cell.end % cell.size:
            return None
        found = memoryview(data[cell.start - start : cell.end - start]).cast(_FORMATS[cell.size])  # type: ignore[call-overload]
        return min(found), max(found)


class Figures:
    def __init__(self, constants: Constants) -> None:
        self._constants = constants
        self.steps: list[Step] = []
        self.facts = Facts()
        # The range of each local, and how it was worked out.
        self.ranges: list[Range] = []
        self._sources: dict[Figure, Value] = {}
        # The results that every path to this point has worked out, oldest first.
        self.made: dict[Value, ir.Get] = {}

    def fresh(self, within: Range = ANYTHING) -> ir.Get:
        self.ranges.append(within)
        return ir.Get(len(self.ranges) - 1)

    def named(self, value: Value, within: Range = ANYTHING) -> ir.Get:
        self.steps.append(ir.Set((name := self.fresh(within)).local, value))
        return name

    def unmake(self, kept: int) -> None:
        while len(self.made) > kept:
            self.made.popitem()

    def range(self, figure: Figure, known: Facts | None = None) -> Range:
        if isinstance(figure, int):
            return figure, figure
        return (known or self.facts).ranges.get(figure) or self.ranges[figure.local]

    def settled(self, figure: Figure, known: Facts | None = None) -> Figure:
        low, high = self.range(figure, known)
        return low if low == high else figure

    def _result(self, value: Value, within: Range, written: Value | None = None) -> Figure:
        if within[0] == within[1]:
            return within[0]
        if value not in self.made:
            self.made[value] = name = self.named(value if written is None else written, within)
            self._sources[name] = value
        return self.settled(self.made[value])

    def binary(self, sign: ir.BinarySign, left: Figure, right: Figure) -> Figure:
        if isinstance(folded := ir.op(sign, left, right), int | ir.Get):
            return ir.signed(folded) if isinstance(folded, int) else folded
        if isinstance(left, int) and sign in _EITHER_WAY:
            return self.binary(sign, right, left)
        ours, theirs = self.range(left), self.range(right)
        match sign, right:
            case "!=", _:
                return self.unary("not", self.binary("==", left, right))
            case ">=", _:
                return self.unary("not", self.binary("<", left, right))
            case "<=", _:
                return self.unary("not", self.binary("<", right, left))
            case ">", _:
                return self.binary("<", right, left)
            case "==", 0:
                return self.unary("not", left)
            case "==" | "<" | "-" | "xor", _ if left == right:
                return int(sign == "==")
            case "-", int(amount):
                return self.binary("+", left, ir.signed(-amount))
            case ("+", 0) | ("and", -1):
                return left
            case "and", int(mask) if mask & (mask + 1) == 0 and covers((0, mask), ours):
                return left
            case "/" | "mod", _ if ours[0] >= 0 and theirs[0] > 0:
                return self.binary("u/" if sign == "/" else "umod", left, right)
        within = facts.of_binary(sign, ours, theirs)
        match sign, self._sources.get(left), right:
            case "*", ir.Binary("+", ir.Get() as inner, int(more)), int(times):
                # So that a load can take the constant.
                return self.binary("+", self.binary("*", self.settled(inner), times), ir.signed(more * times))
            case "+", ir.Binary("+", ir.Get() as inner, int(first)), int(second):
                left, right = inner, ir.signed(first + second)
                if not right:
                    return self.settled(left)
        return self._result(ir.Binary(sign, left, right), within)

    def unary(self, sign: ir.UnarySign, operand: Figure) -> Figure:
        if isinstance(operand, int):
            return int(ir.UNARY[sign](operand))
        if sign == "not":
            match self._sources.get(operand):
                case ir.Unary("not", ir.Get() as inner) if covers(TRUTH, self.range(inner)):
                    return self.settled(inner)
        written = ir.negated(self.test(operand)) if sign == "not" else None
        return self._result(ir.Unary(sign, operand), facts.of_unary(sign, self.range(operand)), written)

    def either(self, test: Figure, then: Figure, otherwise: Figure) -> Figure:
        if then == otherwise:
            return then
        within = hull(self.range(then), self.range(otherwise))
        return self._result(ir.Cond(test, then, otherwise), within, ir.Cond(self.test(test), then, otherwise))

    def test(self, figure: Figure) -> Value:
        """A comparison is written out again at each branch on it, where it costs nothing."""
        match source := self._sources.get(figure):
            case ir.Unary("not", ir.Get() as inner):
                found = self.test(inner)
                return found.operand if isinstance(found, ir.Unary) else ir.negated(found)
            case ir.Binary() if source.sign in _TESTS:
                return source
        return figure

    def truth_of(self, figure: Figure) -> bool | None:
        low, high = self.range(figure)
        return False if low == high == 0 else None if low <= 0 <= high else True

    def _narrow(self, figure: Value, low: int, high: int) -> None:
        if isinstance(figure, ir.Get):
            was = self.range(figure)
            if (now := (max(low, was[0]), min(high, was[1]))) != was and now[0] <= now[1]:
                self.facts.ranges[figure] = now

    def _exclude(self, figure: Figure, other: int) -> None:
        low, high = self.range(figure)
        self._narrow(figure, low + (low == other), high - (high == other))

    def assume(self, figure: Figure, holds: bool) -> None:
        if holds:
            self._exclude(figure, 0)
        else:
            self._narrow(figure, 0, 0)
        match self._sources.get(figure):
            case ir.Unary("not", ir.Get() as inner):
                self.assume(inner, not holds)
            case ir.Binary(sign, int() | ir.Get() as left, int() | ir.Get() as right):
                self._assume_of_both(sign, left, right, holds)

    def _assume_of_both(self, sign: ir.BinarySign, left: Figure, right: Figure, holds: bool) -> None:
        (a, b), (c, d) = self.range(left), self.range(right)
        match sign, holds:
            case ("and", True) | ("or", False):
                self.assume(left, holds)
                self.assume(right, holds)
            case "==", True:
                self._narrow(left, c, d)
                self._narrow(right, a, b)
            case "==", False if c == d:
                self._exclude(left, c)
            case "<", True:
                self._narrow(left, a, d - 1)
                self._narrow(right, a + 1, d)
            case "<", False:
                self._narrow(left, c, b)
                self._narrow(right, c, b)
            case "u>", False if c >= 0:
                self._narrow(left, 0, d)

    def cell(self, base: Figure, offset: int, size: int) -> Cell:
        """As in WebAssembly, a base is never negative."""
        match self._sources.get(base):
            case ir.Binary("+", ir.Get() as inner, int(more)) if covers((0, 2**30), self.range(inner)):
                if 0 <= offset + more < 2**30:
                    base, offset = self.settled(inner), offset + more
        if isinstance(base, int) and 0 <= base < 2**30:
            base, offset = 0, base + offset
        low, high = self.range(base)
        return Cell(base, offset, size, max(low, 0) + offset, high + offset + size)

    def load(self, base: Figure, offset: int, size: int) -> Figure:
        cell = self.cell(base, offset, size)
        value = ir.Load(size, cell.base, cell.offset)
        if within := self._constants.within(cell):
            return self._result(value, within)
        if cell not in self.facts.memory:
            self.facts.memory[cell] = self.named(value, BY_SIZE[size])
        return self.settled(self.facts.memory[cell])

    def store(self, base: Figure, offset: int, size: int, value: Figure) -> None:
        cell, memory = self.cell(base, offset, size), self.facts.memory
        if cell in memory and self.settled(memory[cell]) == value:
            return
        self.facts.forget_near(cell)
        self.steps.append(ir.Store(size, cell.base, cell.offset, value))
        if covers(BY_SIZE[size], self.range(value)):
            memory[cell] = value
