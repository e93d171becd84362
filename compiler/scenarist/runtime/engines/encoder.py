"""Translates the IR to binary WebAssembly. Values are i64; addresses and conditions become i32.

Code is put together as text with a character for each byte, which Python joins quickest.
"""

from collections.abc import Iterable
from functools import lru_cache

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.guard import Kept
from scenarist.runtime.compiled.ir import GOLDEN, MIXERS, Step, Value
from scenarist.runtime.compiled.memory import Slot

_I32, _I64, _NO_RESULT = "\x7f", "\x7e", "\x40"
_UNREACHABLE, _BLOCK, _LOOP, _IF, _ELSE, _END = "\x00\x02\x03\x04\x05\x0b"
_BR, _BR_IF, _RETURN, _CALL, _SELECT = "\x0c\x0d\x0f\x10\x1b"
_GET, _SET, _TEE, _GLOBAL_GET, _GLOBAL_SET, _CONST_32, _CONST = "\x20\x21\x22\x23\x24\x41\x42"
_EQZ, _EQ, _NE, _LT, _GT, _GT_U, _LE, _GE = "\x50\x51\x52\x53\x55\x56\x57\x59"
_CLZ, _CTZ, _POPCNT, _ADD, _SUB, _MUL, _DIV, _DIV_U, _REM, _REM_U = "\x79\x7a\x7b\x7c\x7d\x7e\x7f\x80\x81\x82"
_AND, _OR, _XOR, _SHL, _SHR_U, _ADD_32, _AND_32, _WRAP, _EXTEND = "\x83\x84\x85\x86\x88\x6a\x71\xa7\xad"
_COPY, _FILL = "\xfc\x0a\x00\x00", "\xfc\x0b\x00"
# Each has its alignment, and an offset follows. Size 16 is a vector.
_LOADS = {1: "\x31\x00", 2: "\x32\x01", 4: "\x34\x02", 8: "\x29\x03", 16: "\xfd\x00\x04"}
_STORES = {1: "\x3c\x00", 2: "\x3d\x01", 4: "\x3e\x02", 8: "\x37\x03", 16: "\xfd\x0b\x04"}
_TYPES, _IMPORTS, _FUNCTIONS, _MEMORIES, _GLOBALS, _EXPORTS, _CODE = "\x01\x02\x03\x05\x06\x07\x0a"
_A_FUNCTION, _A_MEMORY, _A_GLOBAL = "\x00\x02\x03"

# Three functions come before the game's own.
_CALL_MOD, _CALL_DIV, _CALL_FAULT, _OWN = f"{_CALL}\x00", f"{_CALL}\x01", f"{_CALL}\x02", 3
_ARITHMETIC = {
    **{"+": _ADD, "-": _SUB, "*": _MUL, "u/": _DIV_U, "umod": _REM_U, "/": _CALL_DIV, "mod": _CALL_MOD},
    **{"and": _AND, "or": _OR, "xor": _XOR, "<<": _SHL, ">>": _SHR_U},
}
_COMPARISONS = {"==": _EQ, "!=": _NE, "<": _LT, "<=": _LE, ">": _GT, ">=": _GE, "u>": _GT_U}
# A copy of these sizes is quicker in place than by a call. The compiler never has it overlap its source.
_SHORT = range(129, 513)


@lru_cache(2**13)
def _index(number: int) -> str:
    return chr(number) if number < 128 else chr(number & 127 | 128) + _index(number >> 7)


@lru_cache(2**13)
def _signed(number: int) -> str:
    return chr(number & 127) if -64 <= number < 64 else chr(number & 127 | 128) + _signed(number >> 7)


def _constant(number: int) -> str:
    return _CONST + _signed(ir.signed(number))


def _sized(content: str) -> str:
    return _index(len(content)) + content


def _vector(items: Iterable[str]) -> str:
    listed = list(items)
    return _index(len(listed)) + "".join(listed)


def _support(at: str) -> list[str]:
    """`mod` and `/`, which round down where WebAssembly rounds toward zero; and the note of a fault."""
    a, b, c = (_GET + _index(local) for local in range(3))
    is_off = f"{c}{_constant(0)}{_NE}{c}{b}{_XOR}{_constant(0)}{_LT}{_AND_32}"
    slots = zip((Slot.FAULT_VALUE, Slot.FAULT_SITE, Slot.FAULT_FRAME), (a, b, c), strict=True)
    return [
        f"\x01\x01{_I64}{a}{b}{_REM}{_SET}\x02{c}{b}{_ADD}{c}{is_off}{_SELECT}{_END}",
        f"\x00{a}{a}{b}{_CALL_MOD}{_SUB}{b}{_DIV}{_END}",
        "\x00"
        + "".join(f"{_CONST_32}{_signed(slot)}{at}{part}{_STORES[8]}\x00" for slot, part in slots)
        + _END,
    ]


def encoded(
    functions: list[ir.Function], exports: dict[str, int], memory_size: int | None, is_guest: bool = False
) -> bytes:
    """Each export is named for its place among them. A guest uses the memory of another module.

    With no size, it uses that of its host, from the address `base` on.
    """
    imports, memories, at = list[str](), list[str](), ""
    named = [f"{_sized(str(n))}{_A_FUNCTION}{_index(_OWN + one)}" for n, one in enumerate(exports.values())]
    if memory_size is None:
        imports.append(f"{_sized('host')}{_sized('memory')}{_A_MEMORY}\x00\x01")
        imports.append(f"{_sized('host')}{_sized('base')}{_A_GLOBAL}{_I32}\x00")
        at = f"{_GLOBAL_GET}\x00{_ADD_32}"
    else:
        pages = "\x01" + 2 * _index(-(-memory_size // 65536))
        if is_guest:
            imports.append(f"{_sized('')}{_sized('memory')}{_A_MEMORY}{pages}")
        else:
            memories.append(pages)
            named.insert(0, f"{_sized('memory')}{_A_MEMORY}\x00")
    # How many parameters and results each function has.
    shapes = [(2, 1), (2, 1), (3, 0), *((function.parameters, 1) for function in functions)]
    types = {shape: number for number, shape in enumerate(dict.fromkeys(shapes))}
    bodies = [*_support(at), *(_Body(function, at).code for function in functions)]
    sections = {
        _TYPES: [f"\x60{_sized(_I64 * taken)}{_sized(_I64 * given)}" for taken, given in types],
        _IMPORTS: imports,
        _FUNCTIONS: [_index(types[shape]) for shape in shapes],
        _MEMORIES: memories,
        _GLOBALS: [f"{_I64}\x01{_constant(0)}{_END}"] * len(Kept),
        _EXPORTS: named,
        _CODE: [*map(_sized, bodies)],
    }
    parts = (section + _sized(_vector(items)) for section, items in sections.items() if items)
    return "".join(["\0asm\x01\0\0\0", *parts]).encode("latin-1")


def _mix(spare: str) -> str:
    first, second, third = (f"{_TEE}{spare}{_GET}{spare}{_constant(by)}{_SHR_U}{_XOR}" for by in (30, 27, 31))
    return f"{first}{_constant(MIXERS[0])}{_MUL}{second}{_constant(MIXERS[1])}{_MUL}{third}"


class _Body:
    def __init__(self, function: ir.Function, at: str) -> None:
        """`at` follows each address, to add the start of the game's memory."""
        self._at, self._first_register = at, bool(at)
        # A spare local for a value, and two for addresses.
        self._spare, self._a, self._b = (_index(function.locals + more) for more in range(3))
        # How many blocks are open, and each label's depth. A loop is one deeper than its label.
        self._depth, self._depths = 0, dict[int, int]()
        declared = f"\x02{_index(function.locals - function.parameters + 1)}{_I64}\x02{_I32}"
        self.code = f"{declared}{self._steps(function.body, 0)}{_constant(0)}{_END}"

    def _value(self, node: Value) -> str:
        # The commonest come first, and with no `match`, which takes twice as long.
        if type(node) is ir.Get:
            return _GET + _index(node.local)
        if type(node) is int and node < 2**63:
            return _CONST + _signed(node)
        value = self._value
        if type(node) is ir.Binary and node.sign in _ARITHMETIC:
            return f"{value(node.left)}{value(node.right)}{_ARITHMETIC[node.sign]}"
        if type(node) is ir.Load:
            return f"{self._address(node.base)}{_LOADS[node.size]}{_index(node.offset)}"
        match node:
            case ir.Call():
                return (
                    f"{''.join([value(one) for one in node.arguments])}{_CALL}{_index(_OWN + node.function)}"
                )
            case int():
                return _constant(node)
            case ir.Unary() if node.sign != "not":
                return value(node.operand) + self._unary(node.sign)
            case ir.Binary() | ir.Unary():
                return self._condition(node) + _EXTEND
            case ir.Cond(test, int() | ir.Get() as then, int() | ir.Get() as otherwise):
                return f"{value(then)}{value(otherwise)}{self._condition(test)}{_SELECT}"
            case ir.Cond(test, then, otherwise):
                return f"{self._condition(test)}{_IF}{_I64}{value(then)}{_ELSE}{value(otherwise)}{_END}"
            case ir.Random():
                return f"{value(node.ways)}{self._address(node.stream)}{self._random()}"
            case ir.Register():
                return _GLOBAL_GET + _index(self._first_register + node.number)
        raise AssertionError(node)

    def _unary(self, sign: str) -> str:
        match sign:
            case "highest":
                return f"{_SET}{self._spare}{_constant(63)}{_GET}{self._spare}{_CLZ}{_SUB}"
            case "drop lowest":
                return f"{_TEE}{self._spare}{_GET}{self._spare}{_constant(1)}{_SUB}{_AND}"
            case "mix":
                return _mix(self._spare)
            case "spread":
                return _constant(GOLDEN) + _MUL
        return {"lowest": _CTZ, "ones": _POPCNT}[sign]

    def _random(self) -> str:
        a, spare, upper = self._a, self._spare, _constant(32) + _SHR_U
        moved_on = f"{_TEE}{a}{_GET}{a}{_LOADS[8]}\x00{_constant(GOLDEN)}{_ADD}{_TEE}{spare}{_STORES[8]}\x00"
        return f"{moved_on}{_GET}{spare}{_mix(spare)}{upper}{_MUL}{upper}"

    def _address(self, node: Value) -> str:
        return f"{_CONST_32}\x00{self._at}" if node == 0 else f"{self._value(node)}{_WRAP}{self._at}"

    def _condition(self, node: Value) -> str:
        if type(node) is ir.Binary and node.sign in _COMPARISONS:
            return f"{self._value(node.left)}{self._value(node.right)}{_COMPARISONS[node.sign]}"
        if type(node) is ir.Unary and node.sign == "not":
            return self._value(node.operand) + _EQZ
        return f"{self._value(node)}{_CONST}\x00{_NE}"

    def _steps(self, nodes: list[Step], blocks: int) -> str:
        """They are inside so many more blocks."""
        self._depth += blocks
        code = "".join([self._step(node) for node in nodes])
        self._depth -= blocks
        return code

    def _out_to(self, label: int, inside: int = 0) -> str:
        return _index(self._depth - self._depths[label] - inside)

    def _step(self, node: Step) -> str:
        value, address = self._value, self._address
        if type(node) is ir.Set:
            return f"{value(node.value)}{_SET}{_index(node.local)}"
        if type(node) is ir.Store:
            return f"{address(node.base)}{value(node.value)}{_STORES[node.size]}{_index(node.offset)}"
        if type(node) is ir.If:
            if len(node.body) == 1 and type(only := node.body[0]) is ir.Break:
                return f"{self._condition(node.test)}{_BR_IF}{self._out_to(only.label)}"
            return f"{self._condition(node.test)}{_IF}{_NO_RESULT}{self._steps(node.body, 1)}{_END}"
        match node:
            case ir.Block(label, body):
                self._depths[label] = self._depth + 1
                return f"{_BLOCK}{_NO_RESULT}{self._steps(body, 1)}{_END}"
            case ir.Break():
                return _BR + self._out_to(node.label)
            case ir.Loop(label, body):
                self._depths[label] = self._depth + 1
                return f"{_BLOCK}{_NO_RESULT}{_LOOP}{_NO_RESULT}{self._steps(body, 2)}{_BR}\x00{_END}{_END}"
            case ir.Fault(0):
                return _UNREACHABLE
            case ir.Fault():
                return f"{value(node.value)}{_constant(node.site)}{_GET}\x00{_CALL_FAULT}{_UNREACHABLE}"
            case ir.Again():
                return _BR + self._out_to(node.label, 1)
            case ir.Return():
                return value(node.value) + _RETURN
            case ir.Copy(to, source, int(size)) if size in _SHORT:
                # The last part may overlap the one before it.
                offsets = map(_index, [*range(0, size - 16, 16), size - 16])
                moves = (f"{_GET}{self._a}{_GET}{self._b}{_LOADS[16]}{at}{_STORES[16]}{at}" for at in offsets)
                return f"{address(to)}{address(source)}{_SET}{self._b}{_SET}{self._a}{''.join(moves)}"
            case ir.Copy():
                return f"{address(node.to)}{address(node.source)}{value(node.size)}{_WRAP}{_COPY}"
            case ir.Clear():
                return f"{address(node.to)}{_CONST_32}\x00{value(node.size)}{_WRAP}{_FILL}"
            case ir.Keep():
                return f"{value(node.value)}{_GLOBAL_SET}{_index(self._first_register + node.register)}"
        raise AssertionError(node)
