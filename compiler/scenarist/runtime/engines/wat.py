"""Translates the IR to WebAssembly text. Values are i64; addresses and conditions become i32."""

from typing import Any

from scenarist.runtime.compiled.guard import Register
from scenarist.runtime.compiled.ir import GOLDEN, MIXERS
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
_STORES = {1: "i64.store8", 2: "i64.store16", 4: "i64.store32", 8: "i64.store"}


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
_UNARY = {
    "lowest": "i64.ctz",
    "ones": "i64.popcnt",
    "drop lowest": "local.tee $t local.get $t i64.const 1 i64.sub i64.and",
    "mix": _MIX,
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
  (i64.store (i32.const {Slot.FAULT_VALUE:d}) (local.get $value))
  (i64.store (i32.const {Slot.FAULT_SITE:d}) (local.get $site))
  (i64.store (i32.const {Slot.FAULT_FRAME:d}) (local.get $frame)))
"""


def module_text(functions: list[dict[str, Any]], exports: dict[str, int], memory_size: int) -> str:
    """Each export is named for its place among them."""
    pages = -(-memory_size // 65536)
    out = [f'(module (memory (export "memory") {pages} {pages})', _SUPPORT]
    out += ["(global (mut i64) (i64.const 0))"] * len(Register)
    for number, function in enumerate(functions):
        parameters, others = function["parameters"], function["locals"] - function["parameters"]
        out.append(f"\n(func $f{number} (param{' i64' * parameters}) (result i64) (local{' i64' * others})")
        out.append("(local $t i64) (local $a i32)")
        _steps(function["body"], out)
        out.append("i64.const 0)")
    out += [f'(export "{place}" (func $f{number}))' for place, number in enumerate(exports.values())]
    return " ".join(out) + ")"


def _value(node: Any, out: list[str]) -> None:
    if isinstance(node, int):
        out.append(f"i64.const {node:d}")
        return
    kind = node[0]
    if kind == "get":
        out.append(f"local.get {node[1]:d}")
    elif kind == "load":
        _address(node[2], out)
        out.append(f"{_LOADS[node[1]]} offset={node[3]:d}")
    elif kind in _ARITHMETIC or kind in _UNARY:
        for operand in node[1:]:
            _value(operand, out)
        out.append(_ARITHMETIC.get(kind) or _UNARY[kind])
    elif kind in _COMPARISONS or kind == "not":
        _condition(node, out)
        out.append("i64.extend_i32_u")
    elif kind == "call":
        for argument in node[2:]:
            _value(argument, out)
        out.append(f"call $f{node[1]:d}")
    elif kind == "register":
        out.append(f"global.get {node[1]:d}")
    elif kind == "random":
        _value(node[2], out)
        _address(node[1], out)
        out.append(f"local.tee $a local.get $a i64.load i64.const {GOLDEN} i64.add local.tee $t i64.store")
        out.append(f"local.get $t {_MIX} i64.const 32 i64.shr_u i64.mul i64.const 32 i64.shr_u")
    else:
        _either(node, out)


def _either(node: Any, out: list[str]) -> None:
    _, condition, then, otherwise = node
    if all(isinstance(case, int) or case[0] == "get" for case in (then, otherwise)):
        _value(then, out)
        _value(otherwise, out)
        _condition(condition, out)
        out.append("select")
        return
    _condition(condition, out)
    out.append("if (result i64)")
    _value(then, out)
    out.append("else")
    _value(otherwise, out)
    out.append("end")


def _address(node: Any, out: list[str]) -> None:
    _value(node, out)
    out.append("i32.wrap_i64")


def _condition(node: Any, out: list[str]) -> None:
    kind = None if isinstance(node, int) else node[0]
    if kind in _COMPARISONS:
        _value(node[1], out)
        _value(node[2], out)
        out.append(_COMPARISONS[kind])
    else:
        _value(node[1] if kind == "not" else node, out)
        out.append("i64.eqz" if kind == "not" else "i64.const 0 i64.ne")


def _steps(nodes: list[Any], out: list[str]) -> None:
    for node in nodes:
        match node:
            case ["set", number, value]:
                _value(value, out)
                out.append(f"local.set {number:d}")
            case ["store", size, base, offset, value]:
                _address(base, out)
                _value(value, out)
                out.append(f"{_STORES[size]} offset={offset:d}")
            case ["if", condition, [["break", label]]]:
                _condition(condition, out)
                out.append(f"br_if $b{label:d}")
            case ["if", condition, body]:
                _condition(condition, out)
                out.append("if")
                _steps(body, out)
                out.append("end")
            case ["block" | "loop" as kind, label, body]:
                out.append(f"block $b{label:d}" + (f" loop $l{label:d}" if kind == "loop" else ""))
                _steps(body, out)
                out.append(f"br $l{label:d} end end" if kind == "loop" else "end")
            case ["break" | "again" as kind, label]:
                out.append(f"br ${'b' if kind == 'break' else 'l'}{label:d}")
            case ["keep", register, value]:
                _value(value, out)
                out.append(f"global.set {register:d}")
            case ["return", value]:
                _value(value, out)
                out.append("return")
            case ["fault", site, value]:
                _value(value, out)
                out.append(f"i64.const {site:d} local.get 0 call $fault unreachable")
            case ["copy", *operands]:
                for operand in operands:
                    _address(operand, out)
                out.append("memory.copy")
            case ["clear", start, size]:
                _address(start, out)
                out.append("i32.const 0")
                _address(size, out)
                out.append("memory.fill")
