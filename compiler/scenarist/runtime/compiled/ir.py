"""The integer IR, and makers of its nodes that fold constants. `docs/formats.md` describes it.

Every value is a signed 64-bit integer, and a bare integer is a constant. Local 0 of every function
is the address of its frame. Nodes are named tuples, the cheapest immutable thing to make and to walk.
"""
# ruff: noqa: UP014

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

Comparison = Literal["==", "!=", "<", "<=", ">", ">=", "u>"]
BinarySign = Literal["+", "-", "*", "/", "mod", "u/", "umod", "and", "or", "xor", "<<", ">>", Comparison]
UnarySign = Literal["not", "lowest", "highest", "drop lowest", "ones", "mix", "spread"]

Get = NamedTuple("Get", [("local", int)])
Load = NamedTuple("Load", [("size", int), ("base", "Value"), ("offset", int)])
Binary = NamedTuple("Binary", [("sign", BinarySign), ("left", "Value"), ("right", "Value")])
Unary = NamedTuple("Unary", [("sign", UnarySign), ("operand", "Value")])
Cond = NamedTuple("Cond", [("test", "Value"), ("then", "Value"), ("otherwise", "Value")])
Call = NamedTuple("Call", [("function", int), ("arguments", list["Value"])])
Random = NamedTuple("Random", [("stream", "Value"), ("ways", "Value")])

Set = NamedTuple("Set", [("local", int), ("value", "Value")])
Store = NamedTuple("Store", [("size", int), ("base", "Value"), ("offset", int), ("value", "Value")])
Copy = NamedTuple("Copy", [("to", "Value"), ("source", "Value"), ("size", "Value")])
Clear = NamedTuple("Clear", [("to", "Value"), ("size", "Value")])
If = NamedTuple("If", [("test", "Value"), ("body", list["Step"])])
Block = NamedTuple("Block", [("label", int), ("body", list["Step"])])
Loop = NamedTuple("Loop", [("label", int), ("body", list["Step"])])
Break = NamedTuple("Break", [("label", int)])
Again = NamedTuple("Again", [("label", int)])
Return = NamedTuple("Return", [("value", "Value")])
Fault = NamedTuple("Fault", [("site", int), ("value", "Value")])

# No file holds these. The guard adds the first two, and code generation rewrites the others.
Register = NamedTuple("Register", [("number", int)])
Keep = NamedTuple("Keep", [("register", int), ("value", "Value")])
Pause = NamedTuple("Pause", [("top", "Value")])
PausingCall = NamedTuple("PausingCall", [("call", list["Step"]), ("on_resuming", list["Step"])])

Value = int | Get | Load | Binary | Unary | Cond | Call | Random | Register
Jump = Break | Again | Return | Fault
Step = Set | Store | Copy | Clear | If | Block | Loop | Jump | Keep | Pause | PausingCall


@dataclass
class Function:
    name: str
    parameters: int
    locals: int = 0
    body: list[Step] = field(default_factory=list)


MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15
MIXERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
FRAME = Get(0)
SIZES = (1, 2, 4, 8)
# Ends a set or list in a fingerprint. No member is this large.
NO_MORE = 2**40
# The small members of a list go into a fingerprint a byte each, this many at a time, with a 1 above them.
PACKED = 7


def signed(number: int) -> int:
    return ((number + 2**63) & MASK) - 2**63


def mix(number: int) -> int:
    """The SplitMix64 finalizer."""
    number &= MASK
    number = ((number ^ (number >> 30)) * MIXERS[0]) & MASK
    number = ((number ^ (number >> 27)) * MIXERS[1]) & MASK
    return signed(number ^ (number >> 31))


BINARY: dict[BinarySign, Callable[[int, int], int]] = {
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
UNARY: dict[UnarySign, Callable[[int], int]] = {
    "not": operator.not_,
    "lowest": lambda bits: (bits & -bits).bit_length() - 1 if bits else 64,
    "highest": lambda bits: (bits & MASK).bit_length() - 1,
    "drop lowest": lambda bits: signed(bits & (bits - 1)),
    "ones": lambda bits: (bits & MASK).bit_count(),
    "mix": mix,
    "spread": lambda number: signed(number * GOLDEN),
}
_OPPOSITES: dict[str, Comparison] = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def op(sign: BinarySign, left: Value, right: Value) -> Value:
    if isinstance(right, int):
        if isinstance(left, int) and (right or sign not in ("/", "mod", "u/", "umod")):
            return int(BINARY[sign](left, right))
        if (right == 0 and sign in ("-", "or", "xor", "<<", ">>")) or (
            right == 1 and sign in ("*", "/", "u/")
        ):
            return left
    return Binary(sign, left, right)


def add(left: Value, right: Value) -> Value:
    """A sum for an address, with its constants gathered on the right, where a load can take them."""
    (left, offset), (right, more) = _apart(left), _apart(right)
    base = right if left == 0 else left if right == 0 else Binary("+", left, right)
    return base if offset + more == 0 else offset + more if base == 0 else Binary("+", base, offset + more)


def _apart(address: Value) -> tuple[Value, int]:
    if isinstance(address, int):
        return 0, address
    if type(address) is Binary and address.sign == "+" and isinstance(by := address.right, int) and by >= 0:
        return address.left, by
    return address, 0


def at(base: Value, index: Value, stride: int) -> Value:
    return add(base, op("*", index, stride))


def unary(sign: UnarySign, value: Value) -> Value:
    if isinstance(value, int):
        return int(UNARY[sign](value))
    if sign == "not" and isinstance(value, Binary) and value.sign in _OPPOSITES:
        return Binary(_OPPOSITES[value.sign], value.left, value.right)
    return Unary(sign, value)


def stirred(fingerprint: Value, figure: Value) -> Value:
    """The fingerprint, with one more figure in it."""
    return unary("mix", op("xor", op("xor", fingerprint, signed(GOLDEN)), figure))


def negated(value: Value) -> Value:
    return unary("not", value)


def either(condition: Value, then: Value, otherwise: Value) -> Value:
    if isinstance(condition, int):
        return then if condition else otherwise
    return Cond(condition, then, otherwise)


# The same few words are read all over the code.
_fixed_load = lru_cache(2**10)(Load)


def load(address: Value, size: int = 8) -> Value:
    """Size 1 is unsigned; the others are signed."""
    return _fixed_load(size, 0, address) if isinstance(address, int) else Load(size, *_apart(address))


def store(address: Value, value: Value, size: int = 8) -> Step:
    return Store(size, *_apart(address), value)


def bit(number: Value) -> Value:
    return op("<<", 1, number)


def has_bit(bits: Value, number: Value) -> Value:
    return op("and", op(">>", bits, number), 1)


def without(bits: Value, others: Value) -> Value:
    return op("and", bits, op("xor", others, -1))
