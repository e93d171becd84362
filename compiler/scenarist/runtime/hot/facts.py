"""What is known at one point of the code: of its locals, of memory, and of the ranges of figures."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from scenarist.runtime.compiled import ir

# A constant, or a local of the new code. Such a local is set once, unless paths meet in it.
Figure = int | ir.Get
Range = tuple[int, int]
LEAST, MOST = -(2**63), 2**63 - 1
ANYTHING, TRUTH = (LEAST, MOST), (0, 1)
BY_SIZE = {1: (0, 255), 2: (-(2**15), 2**15 - 1), 4: (-(2**31), 2**31 - 1), 8: ANYTHING}


class Cell(NamedTuple):
    """A place in memory. Wherever its base points, it lies from `start` up to `end`."""

    base: Figure
    offset: int
    size: int
    start: int
    end: int


# A local of the old code, with its function; or a place in memory.
Holder = tuple[int, int] | Cell


@dataclass
class Facts:
    locals: dict[Holder, Figure] = field(default_factory=dict)
    memory: dict[Cell, Figure] = field(default_factory=dict)
    # What tests have shown, beyond the range that a figure was made with.
    ranges: dict[ir.Get, Range] = field(default_factory=dict)

    def copy(self) -> Facts:
        return Facts(self.locals.copy(), self.memory.copy(), self.ranges.copy())

    def forget(self, start: int, end: int) -> None:
        for cell in [cell for cell in self.memory if cell.start < end and start < cell.end]:
            del self.memory[cell]

    def forget_near(self, written: Cell) -> None:
        """Wherever one base points, its offsets tell whether two cells meet."""
        base, offset, size, start, end = written
        for cell in [cell for cell in self.memory if cell.start < end and start < cell.end]:
            if cell.base != base or -cell.size < cell.offset - offset < size:
                del self.memory[cell]


def hull(*ranges: Range) -> Range:
    return min(low for low, _ in ranges), max(high for _, high in ranges)


def covers(outer: Range, inner: Range) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _up_to_a_power(most: int) -> Range:
    return 0, (1 << most.bit_length()) - 1


def of_binary(sign: ir.BinarySign, left: Range, right: Range) -> Range:
    """All that the result may be."""
    (a, b), (c, d) = left, right
    found = ANYTHING
    match sign:
        case "+":
            found = a + c, b + d
        case "-":
            found = a - d, b - c
        case "*":
            found = min(ends := (a * c, a * d, b * c, b * d)), max(ends)
        case "u/" if a >= 0 and c > 0:
            found = a // d, b // c
        case "mod" | "umod" if c > 0 and (a >= 0 or sign == "mod"):
            found = 0, d - 1
        case "and" if a >= 0 or c >= 0:
            found = 0, min(high for low, high in (left, right) if low >= 0)
        case "or" | "xor" if a >= 0 and c >= 0:
            found = max(a, c) * (sign == "or"), _up_to_a_power(max(b, d))[1]
        case "<<" if a >= 0 and covers((0, 63), right):
            found = a << c, b << d
        case ">>" if a >= 0:
            found = (a >> d, b >> c) if covers((0, 63), right) else (0, b)
        case ">>" if covers((1, 63), right):
            found = 0, ir.MASK >> c
        case "==":
            found = (0, 0) if b < c or d < a else TRUTH
        case "<":
            found = int(b < c), int(a < d)
        case "u>":
            found = (int(a > d), int(b > c)) if a >= 0 and c >= 0 else TRUTH
    return found if covers(ANYTHING, found) else ANYTHING


def of_unary(sign: ir.UnarySign, operand: Range) -> Range:
    low, high = operand
    match sign:
        case "not":
            return TRUTH if low <= 0 <= high else (0, 0)
        case "ones":
            return (int(low > 0), high.bit_length()) if low >= 0 else (0, 64)
        case "lowest":
            return 0, high.bit_length() - 1 if low > 0 else 64
        case "highest":
            return -1 if low <= 0 <= high else 0, 63
        case "drop lowest" if low >= 0:
            return 0, high
    return ANYTHING
