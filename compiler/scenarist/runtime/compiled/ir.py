"""The integer IR, and makers of its nodes that fold constants. `docs/formats.md` describes it.

Every value is a signed 64-bit integer. A node is a sequence that starts with its kind; a bare
integer is a constant. Local 0 of every function is the address of its frame.
"""

import operator
from collections.abc import Callable
from typing import Any

Value = Any
Step = tuple[Any, ...]

MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15
MIXERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
FRAME: Value = ("get", 0)
SIZES = (1, 2, 4, 8)


def signed(number: int) -> int:
    return ((number + 2**63) & MASK) - 2**63


def mix(number: int) -> int:
    """The SplitMix64 finalizer."""
    number &= MASK
    number = ((number ^ (number >> 30)) * MIXERS[0]) & MASK
    number = ((number ^ (number >> 27)) * MIXERS[1]) & MASK
    return signed(number ^ (number >> 31))


BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
    # The same as the two above, for operands that are known not to be negative.
    "u/": operator.floordiv,
    "umod": operator.mod,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "<<": lambda bits, by: signed(bits << (by & 63)),
    ">>": lambda bits, by: signed((bits & MASK) >> (by & 63)),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "u>": lambda left, right: left & MASK > right & MASK,
}
UNARY: dict[str, Callable[[int], int]] = {
    "not": operator.not_,
    "lowest": lambda bits: (bits & -bits).bit_length() - 1 if bits else 64,
    "drop lowest": lambda bits: signed(bits & (bits - 1)),
    "ones": lambda bits: (bits & MASK).bit_count(),
    "mix": mix,
}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def op(sign: str, left: Value, right: Value) -> Value:
    if isinstance(right, int):
        if isinstance(left, int) and (right or sign not in ("/", "mod", "u/", "umod")):
            return int(BINARY[sign](left, right))
        if (right == 0 and sign in ("-", "or", "xor", "<<", ">>")) or (
            right == 1 and sign in ("*", "/", "u/")
        ):
            return left
    return (sign, left, right)


def add(left: Value, right: Value) -> Value:
    """A sum for an address, with its constants gathered on the right, where a load can take them."""
    (left, offset), (right, more) = _apart(left), _apart(right)
    base = right if left == 0 else left if right == 0 else ("+", left, right)
    return base if offset + more == 0 else offset + more if base == 0 else ("+", base, offset + more)


def _apart(address: Value) -> tuple[Value, int]:
    if isinstance(address, int):
        return 0, address
    if address[0] == "+" and isinstance(address[2], int) and address[2] >= 0:
        return address[1], address[2]
    return address, 0


def at(base: Value, index: Value, stride: int) -> Value:
    return add(base, op("*", index, stride))


def unary(sign: str, value: Value) -> Value:
    if isinstance(value, int):
        return int(UNARY[sign](value))
    if sign == "not" and value[0] in _OPPOSITES:
        return (_OPPOSITES[value[0]], value[1], value[2])
    return (sign, value)


def negated(value: Value) -> Value:
    return unary("not", value)


def either(condition: Value, then: Value, otherwise: Value) -> Value:
    if isinstance(condition, int):
        return then if condition else otherwise
    return ("cond", condition, then, otherwise)


def load(address: Value, size: int = 8) -> Value:
    """Size 1 is unsigned; the others are signed."""
    return ("load", size, *_apart(address))


def store(address: Value, value: Value, size: int = 8) -> Step:
    return ("store", size, *_apart(address), value)


def bit(number: Value) -> Value:
    return op("<<", 1, number)


def has_bit(bits: Value, number: Value) -> Value:
    return op("and", op(">>", bits, number), 1)


def without(bits: Value, others: Value) -> Value:
    return op("and", bits, op("xor", others, -1))
