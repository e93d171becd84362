"""A label is one word: 32 bits of payload, 4 of kind, CHANCE, and a tie that all copies of a thing share.

A set or list has one label for all its members, unless that says that they have their own.
"""

from enum import IntEnum

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

PAYLOAD, KIND, TIE_SHIFT = 2**32 - 1, 15 << 32, 37
# It is unknown only because some dice were never told. That is no secret, so a text may tell it.
CHANCE = 1 << 36
TIE = -1 << TIE_SHIFT


class Kind(IntEnum):
    UNKNOWN = 0
    SOME = 1  # It is not none. A payload is the address of the dice or the range that gave it.
    BAG = 2  # It is one of the things in the payload's bag.
    SPARE = 3  # The same, or else none, if the bag is used up by others.
    SLOTS = 4  # Each member has its own label, in order.
    JUMBLED = 5  # The same, in an order that may not be the true one.
    OPAQUE = 6  # Not even the size is known.
    # The rest are known. A member's label has its value as the payload.
    TACIT = 8  # It is hidden and was never shown, but follows from the rules.
    GIVEN = 9  # It is written in the rules, and is no secret until it is hidden.
    SEEN = 10


def made(kind: Kind | Value, payload: Value = 0) -> Value:
    kind = int(kind) if isinstance(kind, Kind) else kind
    return ir.op("or", ir.op("<<", kind, 32), ir.op("and", payload, PAYLOAD))


def kind_of(label: Value) -> Value:
    return ir.op("and", ir.op(">>", label, 32), 15)


def is_a(label: Value, *kinds: Kind) -> Value:
    return ir.has_bit(sum(1 << kind for kind in kinds), kind_of(label))


def is_known(label: Value) -> Value:
    return ir.has_bit(label, 35)


def is_shown(label: Value) -> Value:
    return is_a(label, Kind.GIVEN, Kind.SEEN)


def in_bag(label: Value) -> Value:
    return is_a(label, Kind.BAG, Kind.SPARE)


def has_slots(label: Value) -> Value:
    return is_a(label, Kind.SLOTS, Kind.JUMBLED)


def payload(label: Value) -> Value:
    return ir.op("and", label, PAYLOAD)


def value_in(label: Value) -> Value:
    return ir.op("-", ir.op("xor", payload(label), 2**31), 2**31)


def tie(label: Value) -> Value:
    return ir.op("and", label, TIE)


def untied(label: Value) -> Value:
    return ir.op("and", label, KIND | PAYLOAD)


def holding(label: Value, value: Value) -> Value:
    """The label, with this value in it if it is a known one."""
    return ir.either(is_known(label), ir.op("or", ir.without(label, PAYLOAD), payload(value)), label)


def doubt(label: Value, seat: Value) -> Value:
    """A seat's bit if it cannot work the thing out; and the bit 32 above, if a secret is in it."""
    unknown = ir.either(ir.op("and", label, CHANCE), 1, 2**32 + 1)
    return ir.op("<<", ir.either(is_shown(label), 0, ir.either(is_known(label), 2**32, unknown)), seat)


def unshown(doubt: Value) -> Value:
    """The seats that have either kind of doubt."""
    return ir.op("and", ir.op("or", doubt, ir.op(">>", doubt, 32)), PAYLOAD)


def derived(label: Value, doubt: Value, seat: Value, unknown: Value) -> Value:
    """The label of a thing that was found by way of others, of which the seat has some of this doubt."""
    is_secret = ir.has_bit(doubt, ir.op("+", seat, 32))
    chance = ir.either(is_secret, 0, ir.either(is_shown(label), CHANCE, ir.op("and", label, CHANCE)))
    kept = ir.either(is_known(label), made(Kind.TACIT), ir.without(label, CHANCE))
    return ir.either(ir.has_bit(doubt, seat), ir.op("or", unknown, chance), kept)
