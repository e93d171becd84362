"""The IR as a file holds it. Reading it checks that it can touch nothing but the game's own memory."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import BINARY, SIZES, UNARY, Function, Step, Value
from scenarist.support import limits

_DEEPEST = 1000
_NODES_A_STEP = 8
_get = cache(ir.Get)
_LATEST: dict[str, list[Function]] = {}


class BadCode(Exception):
    pass


def written(functions: Sequence[Function]) -> str:
    """As JSON. The functions are kept for the first who asks for them again, who mostly follows at once."""
    texts = (
        f'{{"name":{json.dumps(f.name)},"parameters":{f.parameters},"locals":{f.locals},"body":{_text(f.body)}}}'
        for f in functions
    )
    text = f"[{','.join(texts)}]"
    _LATEST.clear()
    _LATEST[text] = [Function(f.name, f.parameters, f.locals, f.body) for f in functions]
    return text


def functions_in(code: str, sites: int) -> list[Function]:
    """Of code that has been verified, or needs no verifying. The caller may change them."""
    return _LATEST.pop(code, None) or read(json.loads(code), sites, limited=False)


def _text(node: Any) -> str:
    """Each node becomes a list that starts with its sign, or else its kind. The commonest come first."""
    kind = type(node)
    if kind is int:
        return f"{node}"
    if kind is ir.Get:
        return f'["get",{node[0]}]'
    if kind is ir.Binary:
        return f'["{node[0]}",{_text(node[1])},{_text(node[2])}]'
    if kind is ir.Set:
        return f'["set",{node[0]},{_text(node[1])}]'
    if kind is list:
        return f"[{','.join([_text(step) for step in node])}]"
    if kind is ir.Load:
        return f'["load",{node[0]},{_text(node[1])},{node[2]:d}]'
    if kind is ir.Store:
        return f'["store",{node[0]},{_text(node[1])},{node[2]:d},{_text(node[3])}]'
    if kind is ir.If:
        return f'["if",{_text(node[0])},{_text(node[1])}]'
    if kind is ir.Break:
        return f'["break",{node[0]}]'
    if kind is ir.Unary:
        return f'["{node[0]}",{_text(node[1])}]'
    if isinstance(node, int):
        return f"{node:d}"
    parts = [node[0], *node[1]] if kind is ir.Call else node
    return f'["{kind.__name__.lower()}",{",".join([_text(part) for part in parts])}]'


def read(functions: list[dict[str, Any]], sites: int, limited: bool) -> list[Function]:
    """If `limited`, its size counts too: making machine code takes more than linear time."""
    found = [Function(f["name"], f["parameters"], f["locals"]) for f in functions]
    total = 0
    for function, written in zip(found, functions, strict=True):
        reader = _Reader(found, function.locals, sites)
        function.body = reader.steps(written["body"], {}, _DEEPEST if limited else -1)
        total += reader.nodes + function.locals
        excess = max(reader.nodes / limits.LARGEST_ROUTINE, total / limits.LARGEST_CODE) > _NODES_A_STEP
        if function.parameters > function.locals or (limited and excess):
            raise BadCode
    return found


def _index(figure: object, limit: int = 2**31) -> int:
    if type(figure) is not int or not 0 <= figure < limit:
        raise BadCode
    return figure


class _Reader:
    """`room` is how many more levels there may be; one that is negative never runs out."""

    def __init__(self, functions: list[Function], locals_: int, sites: int) -> None:
        self._functions, self._locals, self._sites, self.nodes = functions, locals_, sites, 0

    def steps(self, nodes: object, labels: dict[int, str], room: int) -> list[Step]:
        if not isinstance(nodes, list) or not room:
            raise BadCode
        self.nodes += len(nodes)
        return [self._step(node, labels, room) for node in nodes]

    def _step(self, node: Any, labels: dict[int, str], room: int) -> Step:
        read = self._value
        match node:
            case ["set", local, value]:
                return ir.Set(_index(local, self._locals), read(value, room))
            case ["if", test, body]:
                return ir.If(read(test, room), self.steps(body, labels, room - 1))
            case ["store", size, base, offset, value] if _index(size) in SIZES:
                return ir.Store(size, read(base, room), _index(offset), read(value, room))
            case ["block" | "loop" as kind, label, body] if _index(label) and label not in labels:
                labels[label] = kind
                inner = self.steps(body, labels, room - 1)
                del labels[label]
                return ir.Loop(label, inner) if kind == "loop" else ir.Block(label, inner)
            case ["break", label] if _index(label) in labels:
                return ir.Break(label)
            case ["again", label] if labels.get(_index(label)) == "loop":
                return ir.Again(label)
            case ["fault", site, value]:
                return ir.Fault(_index(site, self._sites), read(value, room))
            case ["return", value]:
                return ir.Return(read(value, room))
            case ["clear", to, size]:
                return ir.Clear(read(to, room), read(size, room))
            case ["copy", to, source, size]:
                return ir.Copy(read(to, room), read(source, room), read(size, room))
        raise BadCode

    def _value(self, node: Any, room: int) -> Value:
        self.nodes += 1
        if type(node) is int and -(2**63) <= node < 2**63:
            return node
        read, room = self._value, room - 1
        match node if room else None:
            case ["get", local]:
                return _get(_index(local, self._locals))
            case ["load", size, base, offset] if _index(size) in SIZES:
                return ir.Load(size, read(base, room), _index(offset))
            case [sign, left, right] if type(sign) is str and sign in BINARY:
                return ir.Binary(sign, read(left, room), read(right, room))
            case [sign, operand] if type(sign) is str and sign in UNARY:
                return ir.Unary(sign, read(operand, room))
            case ["call", callee, *arguments]:
                if len(arguments) == self._functions[_index(callee, len(self._functions))].parameters:
                    return ir.Call(callee, [read(argument, room) for argument in arguments])
            case ["cond", test, then, otherwise]:
                return ir.Cond(read(test, room), read(then, room), read(otherwise, room))
            case ["random", stream, ways]:
                return ir.Random(read(stream, room), read(ways, room))
        raise BadCode
