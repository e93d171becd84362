"""The reference engine. Each IR node becomes a closure, when its function is first called.

A step gives None to go on, a label to break out of it, minus a label to repeat that loop, or 0 to
return; the result is then the last local.
"""

from collections.abc import Callable
from operator import itemgetter

from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.guard import Kept, runnable
from scenarist.runtime.compiled.ir import BINARY, GOLDEN, MASK, UNARY, Step, Value, mix, signed
from scenarist.runtime.compiled.memory import Slot
from scenarist.runtime.engines import Trap
from scenarist.support import limits
from scenarist.support.nesting import with_room

Locals = list[int]
Getter = Callable[[Locals], int]
Runner = Callable[[Locals], int | None]

_SET, _BREAK_IF, _BREAK_UNLESS, _OTHER = range(4)
_FORMATS = {1: "B", 2: "h", 4: "i", 8: "q"}
# In all open calls together. WebAssembly's stack holds fewer.
_MOST_LOCALS = 2**22
# Code from our compiler never overflows. In any other, a number could grow until it fills the memory.
_WRAPPING: dict[ir.BinarySign, Callable[[int, int], int]] = {
    **BINARY,
    "+": lambda left, right: signed(left + right),
    "-": lambda left, right: signed(left - right),
    "*": lambda left, right: signed(left * right),
}


class Interpreter:
    warming = None

    def __init__(self, game: Game) -> None:
        self.memory = memoryview(bytearray(game.layout.size))
        self._cells = {size: self.memory.cast(form) for size, form in _FORMATS.items()}  # type: ignore[call-overload]
        self._functions, self._exports = with_room(lambda: runnable(game, limits.MOST_WORK_INTERPRETED))
        self._binary = _WRAPPING if game.is_foreign else BINARY
        self._registers, self._locals = [0] * len(Kept), 0
        self._bodies: list[Runner | None] = [None] * len(self._functions)

    def call(self, export: str, *arguments: int) -> int:
        self._locals = 0
        try:
            return with_room(lambda: self._invoke(self._exports[export], list(arguments)))
        except (IndexError, ValueError, ArithmeticError, RecursionError) as problem:
            raise Trap from problem

    def _invoke(self, number: int, variables: Locals) -> int:
        function, body = self._functions[number], self._bodies[number]
        if body is None:
            body = self._bodies[number] = self._steps(function.body)
        variables += [0] * (function.locals + 1 - len(variables))
        self._locals += len(variables)
        if self._locals > _MOST_LOCALS:
            raise RecursionError
        body(variables)
        self._locals -= len(variables)
        return variables[-1]

    def _value(self, node: Value) -> Getter:
        match node:
            case int():
                return lambda v: node
            case ir.Get(number):
                return itemgetter(number)
            case ir.Load(size, base, offset):
                return self._load(size, base, offset)
            case ir.Cond():
                test, then, otherwise = map(self._value, node)
                return lambda v: then(v) if test(v) else otherwise(v)
            case ir.Call(number, parts):
                arguments, invoke = [self._value(part) for part in parts], self._invoke
                return lambda v: invoke(number, [argument(v) for argument in arguments])
            case ir.Random(stream, ways):
                return self._random(self._value(stream), self._value(ways))
            case ir.Register(number):
                registers = self._registers
                return lambda v: registers[number]
            case ir.Unary(sign, operand):
                change, inner = UNARY[sign], self._value(operand)
                return lambda v: change(inner(v))
            case ir.Binary("and", ir.Binary(">>", bits, bit), 1):
                word, place = self._value(bits), self._value(bit)
                return lambda v: word(v) >> (place(v) & 63) & 1
        _, left, right = node
        combine, first = self._binary[node.sign], self._value(left)
        if isinstance(right, int) and isinstance(left, ir.Get):
            number = left.local
            return lambda v: combine(v[number], right)
        if isinstance(right, int):
            return lambda v: combine(first(v), right)
        second = self._value(right)
        return lambda v: combine(first(v), second(v))

    def _load(self, size: int, base: Value, offset: int) -> Getter:
        cells = self._cells[size]
        if isinstance(base, int):
            index = (base + offset) // size
            return lambda v: cells[index]
        if isinstance(base, ir.Get):
            number = base.local
            return lambda v: cells[(v[number] + offset) // size]
        address = self._value(base)
        return lambda v: cells[(address(v) + offset) // size]

    def _random(self, stream: Getter, ways: Getter) -> Getter:
        cells = self._cells[8]

        def draw(v: Locals) -> int:
            index, count = stream(v) // 8, ways(v)
            state = cells[index] = signed(cells[index] + GOLDEN)
            return (((mix(state) & MASK) >> 32) * count) >> 32

        return draw

    def _steps(self, nodes: list[Step], label: int | None = None) -> Runner:
        """Runs steps in order. A break to `label` ends them quietly."""
        # Most steps set a local or break on a condition; those need no closure of their own.
        steps: list[tuple[int, Runner, int]] = []
        for node in nodes:
            match node:
                case ir.Set(number, source):
                    steps.append((_SET, self._value(source), number))
                case ir.If(ir.Unary("not", condition), [ir.Break(target)]):
                    steps.append((_BREAK_UNLESS, self._value(condition), target))
                case ir.If(condition, [ir.Break(target)]):
                    steps.append((_BREAK_IF, self._value(condition), target))
                case _:
                    steps.append((_OTHER, self._step(node), 0))

        def run(v: Locals) -> int | None:
            for kind, work, figure in steps:
                if kind == _SET:
                    v[figure] = work(v)  # type: ignore[assignment]
                elif kind == _OTHER:
                    if (signal := work(v)) is not None:
                        return None if signal == label else signal
                elif (kind == _BREAK_UNLESS) == (not work(v)):
                    return None if figure == label else figure
            return None

        return run

    def _step(self, node: Step) -> Runner:
        match node:
            case ir.Store(size, base, offset, source):
                return self._store(size, self._value(base), offset, self._value(source))
            case ir.If(condition, inner):
                test, body = self._value(condition), self._steps(inner)
                return lambda v: body(v) if test(v) else None
            case ir.Block(label, inner):
                return self._steps(inner, label)
            case ir.Loop(label, inner):
                return _loop(label, self._steps(inner))
            case ir.Break(label):
                return lambda v: label
            case ir.Again(label):
                return lambda v: -label
            case ir.Return(source):
                value = self._value(source)
                return lambda v: v.__setitem__(-1, value(v)) or 0
            case ir.Keep(number, source):
                registers, value = self._registers, self._value(source)
                return lambda v: registers.__setitem__(number, value(v))
            case ir.Fault(site, source):
                return self._fault(site, self._value(source))
            case ir.Copy():
                return self._move(*map(self._value, node))
            case ir.Clear():
                return self._clear(*map(self._value, node))
        raise AssertionError(node)

    def _store(self, size: int, base: Getter, offset: int, value: Getter) -> Runner:
        cells, modulus = self._cells[size], 1 << 8 * size
        half = modulus // 2 if size > 1 else 0

        def store(v: Locals) -> None:
            index, figure = (base(v) + offset) // size, value(v)
            cells[index] = figure if 0 <= figure < 128 else (figure + half) % modulus - half

        return store

    def _move(self, to: Getter, source: Getter, size: Getter) -> Runner:
        def move(v: Locals) -> None:
            start, origin, length = to(v), source(v), size(v)
            self.memory[start : start + length] = self.memory[origin : origin + length]

        return move

    def _clear(self, to: Getter, size: Getter) -> Runner:
        def clear(v: Locals) -> None:
            start, length = to(v), size(v)
            self.memory[start : start + length] = bytes(min(length, len(self.memory)))

        return clear

    def _fault(self, site: int, value: Getter) -> Runner:
        def fault(v: Locals) -> None:
            for slot, figure in (
                (Slot.FAULT_VALUE, value(v)),
                (Slot.FAULT_SITE, site),
                (Slot.FAULT_FRAME, v[0]),
            ):
                self._cells[8][slot // 8] = signed(figure)
            raise Trap

        return fault


def _loop(label: int, body: Runner) -> Runner:
    def loop(v: Locals) -> int | None:
        while (signal := body(v)) is None or signal == -label:
            pass
        return None if signal == label else signal

    return loop
