"""Translates the IR to WebAssembly text. Values are i64; addresses and conditions become i32."""

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.guard import Kept
from scenarist.runtime.compiled.ir import GOLDEN, MIXERS, Step, Value
from scenarist.runtime.compiled.memory import Slot

_ARITHMETIC = {
    **{"+": "i64.add", "-": "i64.sub", "*": "i64.mul", "u/": "i64.div_u", "umod": "i64.rem_u"},
    **{"and": "i64.and", "or": "i64.or", "xor": "i64.xor", "<<": "i64.shl", ">>": "i64.shr_u"},
    **{"/": "call $floor_div", "mod": "call $floor_mod"},
}
_COMPARISONS = {
    **{"==": "i64.eq", "!=": "i64.ne", "<": "i64.lt_s", "<=": "i64.le_s"},
    **{">": "i64.gt_s", ">=": "i64.ge_s", "u>": "i64.gt_u"},
}
_LOADS = {1: "i64.load8_u", 2: "i64.load16_s", 4: "i64.load32_s", 8: "i64.load"}
# A comment after each address, in whose place the start of the game's memory can be added.
_AT = "(;at;)"
_STORES = {1: "i64.store8", 2: "i64.store16", 4: "i64.store32", 8: "i64.store"}
# A copy of these sizes is quicker in place than by a call. The compiler never has it overlap its source.
_SHORT = range(129, 513)


def _scramble(shift: int) -> str:
    return f"local.tee $t local.get $t i64.const {shift} i64.shr_u i64.xor"


_MIX = " ".join(
    [
        _scramble(30),
        f"i64.const {MIXERS[0]} i64.mul",
        _scramble(27),
        f"i64.const {MIXERS[1]} i64.mul",
        _scramble(31),
    ]
)
_RANDOM = (
    f"local.tee $a local.get $a i64.load i64.const {GOLDEN} i64.add local.tee $t i64.store "
    f"local.get $t {_MIX} i64.const 32 i64.shr_u i64.mul i64.const 32 i64.shr_u"
)
_UNARY = {
    "lowest": "i64.ctz",
    "highest": "local.set $t i64.const 63 local.get $t i64.clz i64.sub",
    "ones": "i64.popcnt",
    "drop lowest": "local.tee $t local.get $t i64.const 1 i64.sub i64.and",
    "mix": _MIX,
    "spread": f"i64.const {GOLDEN} i64.mul",
}
# WebAssembly rounds toward zero, and the language rounds down.
_SUPPORT = f"""
(func $floor_mod (param $a i64) (param $b i64) (result i64) (local $r i64)
  (local.set $r (i64.rem_s (local.get $a) (local.get $b)))
  (select (i64.add (local.get $r) (local.get $b)) (local.get $r)
    (i32.and (i64.ne (local.get $r) (i64.const 0))
             (i64.lt_s (i64.xor (local.get $r) (local.get $b)) (i64.const 0)))))
(func $floor_div (param $a i64) (param $b i64) (result i64)
  (i64.div_s (i64.sub (local.get $a) (call $floor_mod (local.get $a) (local.get $b))) (local.get $b)))
(func $fault (param $value i64) (param $site i64) (param $frame i64)
  i32.const {Slot.FAULT_VALUE:d} {_AT} local.get $value i64.store
  i32.const {Slot.FAULT_SITE:d} {_AT} local.get $site i64.store
  i32.const {Slot.FAULT_FRAME:d} {_AT} local.get $frame i64.store)
"""


def module_text(
    functions: list[ir.Function], exports: dict[str, int], memory_size: int | None, is_guest: bool = False
) -> str:
    """Each export is named for its place among them. A guest uses the memory of another module.

    With no size, it uses that of its host, from the address `base` on.
    """
    if memory_size is None:
        memory = '(import "host" "memory" (memory 1)) (import "host" "base" (global $base i32))'
    else:
        pages, link = -(-memory_size // 65536), 'import "" "memory"' if is_guest else 'export "memory"'
        memory = f"(memory ({link}) {pages} {pages})"
    out = [f"(module {memory}", _SUPPORT]
    out += [f"(global $g{kept:d} (mut i64) (i64.const 0))" for kept in Kept]
    for number, function in enumerate(functions):
        parameters, others = function.parameters, function.locals - function.parameters
        out.append(f"\n(func $f{number} (param{' i64' * parameters}) (result i64) (local{' i64' * others})")
        out.append("(local $t i64) (local $a i32) (local $b i32)")
        out.append(f"{_steps(function.body)} i64.const 0)")
    out += [f'(export "{place}" (func $f{number}))' for place, number in enumerate(exports.values())]
    return " ".join([*out, ")"]).replace(_AT, "global.get $base i32.add" if memory_size is None else "")


def _value(node: Value) -> str:
    # The commonest come first, and with no `match`, which takes twice as long.
    if type(node) is ir.Get:
        return f"local.get {node.local}"
    if type(node) is int:
        return f"i64.const {node}"
    if type(node) is ir.Binary and node.sign in _ARITHMETIC:
        return f"{_value(node.left)} {_value(node.right)} {_ARITHMETIC[node.sign]}"
    if type(node) is ir.Load:
        return f"{_address(node.base)} {_LOADS[node.size]} offset={node.offset:d}"
    match node:
        case int():
            return f"i64.const {node:d}"
        case ir.Unary() if node.sign in _UNARY:
            return f"{_value(node.operand)} {_UNARY[node.sign]}"
        case ir.Binary() | ir.Unary():
            return f"{_condition(node)} i64.extend_i32_u"
        case ir.Call():
            return " ".join([*map(_value, node.arguments), f"call $f{node.function:d}"])
        case ir.Cond(test, int() | ir.Get() as then, int() | ir.Get() as otherwise):
            return f"{_value(then)} {_value(otherwise)} {_condition(test)} select"
        case ir.Cond(test, then, otherwise):
            return f"{_condition(test)} if (result i64) {_value(then)} else {_value(otherwise)} end"
        case ir.Random():
            return f"{_value(node.ways)} {_address(node.stream)} {_RANDOM}"
        case ir.Register():
            return f"global.get $g{node.number:d}"
    raise AssertionError(node)


def _address(node: Value) -> str:
    if node == 0:
        return f"i32.const 0 {_AT}"
    return f"{_value(node)} i32.wrap_i64 {_AT}"


def _length(node: Value) -> str:
    return f"{_value(node)} i32.wrap_i64"


def _condition(node: Value) -> str:
    if isinstance(node, ir.Binary) and node.sign in _COMPARISONS:
        return f"{_value(node.left)} {_value(node.right)} {_COMPARISONS[node.sign]}"
    if isinstance(node, ir.Unary) and node.sign == "not":
        return f"{_value(node.operand)} i64.eqz"
    return f"{_value(node)} i64.const 0 i64.ne"


def _parts(size: int) -> list[int]:
    """The last may overlap the one before it."""
    return [*range(0, size - 16, 16), size - 16]


def _steps(nodes: list[Step]) -> str:
    return " ".join([_step(node) for node in nodes])


def _step(node: Step) -> str:
    if type(node) is ir.Set:
        return f"{_value(node.value)} local.set {node.local}"
    if type(node) is ir.Store:
        return f"{_address(node.base)} {_value(node.value)} {_STORES[node.size]} offset={node.offset:d}"
    if type(node) is ir.If:
        if len(node.body) == 1 and type(only := node.body[0]) is ir.Break:
            return f"{_condition(node.test)} br_if $b{only.label}"
        return f"{_condition(node.test)} if {_steps(node.body)} end"
    match node:
        case ir.Block():
            return f"block $b{node.label:d} {_steps(node.body)} end"
        case ir.Loop(label, body):
            return f"block $b{label:d} loop $l{label:d} {_steps(body)} br $l{label:d} end end"
        case ir.Break():
            return f"br $b{node.label:d}"
        case ir.Again():
            return f"br $l{node.label:d}"
        case ir.Return():
            return f"{_value(node.value)} return"
        case ir.Fault(0):
            return "unreachable"
        case ir.Fault():
            return f"{_value(node.value)} i64.const {node.site:d} local.get 0 call $fault unreachable"
        case ir.Copy(to, source, int(size)) if size in _SHORT:
            moves = (
                f"local.get $a local.get $b v128.load offset={at} v128.store offset={at}"
                for at in _parts(size)
            )
            return f"{_address(to)} {_address(source)} local.set $b local.set $a {' '.join(moves)}"
        case ir.Copy():
            return f"{_address(node.to)} {_address(node.source)} {_length(node.size)} memory.copy"
        case ir.Clear():
            return f"{_address(node.to)} i32.const 0 {_length(node.size)} memory.fill"
        case ir.Keep():
            return f"{_value(node.value)} global.set $g{node.register:d}"
    raise AssertionError(node)
