"""Builds the IR of one function, and the tables that the whole compiled game shares."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import Literal

from scenarist.analysis.effects import Analysis
from scenarist.analysis.footprint import rounded
from scenarist.codegen import pauses
from scenarist.codegen.addresses import Layout
from scenarist.language import tree as m
from scenarist.language.program import Mode, Program
from scenarist.language.tree import Problem
from scenarist.language.types import TEXT, TRUTH, Ref, Type
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import FRAME, Step, Value
from scenarist.runtime.compiled.memory import ENDED, Slot, Tag
from scenarist.runtime.compiled.tables import CompiledChoice, LogCheck
from scenarist.support.diagnostics import SourceFile, Span, error
from scenarist.support.limits import LARGEST_CODE, LARGEST_ROUTINE, MOST_ROUNDS

Visit = Callable[[Value], None]
# How a callee may unwind the stack.
Stop = Literal["pauses", "ends"]
CALL = Problem("", "", "")
# In place of the most rounds of a loop that uses fuel in each.
FUELLED = -1
# While a plan works a figure out, a fault only makes it give up.
TRYING, GAVE_UP = 1, 2
_FULL = Problem("limit", "Too much is logged between two decisions.", "Log less inside this loop.")
_ENDLESS = Problem(
    "endless-loop",
    f"This has gone round {MOST_ROUNDS:,} times with no decision.",
    "Make sure that the loop, or the rules that trigger each other, can stop.",
)
_HAS_ENDED = ir.op("==", ir.load(Slot.UNWINDING), ENDED)
# Made again and again, so they are shared.
_get, _in_frame = cache(ir.Get), lru_cache(2**12)(partial(ir.add, FRAME))


@dataclass(frozen=True)
class Holder:
    """A local name that may hold a removed piece; or, with no variable, a set or list that a step keeps."""

    kind: Type
    value: Value
    variable: m.Variable | None = None
    # How many of its first members are no longer needed.
    done: Value = 0


@dataclass
class Function(ir.Function):
    build: Callable[[Emitter], None] = field(kw_only=True)
    frame: int = 0
    # By each loop's label: its most rounds, if that is known, and where it is in the sources.
    loops: dict[int, tuple[int | None, tuple[Span, ...]]] = field(default_factory=dict)


class Unit:
    def __init__(
        self,
        program: Program,
        mode: Mode,
        analysis: Analysis,
        file_name: Callable[[str], str],
        build_routine: Callable[[m.Routine, Emitter], None],
    ) -> None:
        self.build_routine = build_routine
        self.program, self.analysis = program, analysis
        self.layout = Layout(program, analysis)
        self.testing = mode.purpose == "tests"
        self.checking, self.probing = mode.purpose == "checks", mode.purpose == "probe"
        self.forgetful = not mode.knows
        self.advised = mode.plays and program.has_strategy
        self.sides = program.tables["Side"]
        self.functions: list[Function] = []
        self._waiting, self._waiting_last = deque[Function](), deque[Function]()
        self.sites: dict[tuple[int, ...], int] = {(0, 0, 0, 0): 0}
        self.places: dict[tuple[int, ...], int] = {}
        self.choices: list[CompiledChoice] = []
        self.endings: dict[m.Ending, int] = {}
        self.log_checks: list[LogCheck] = []
        self.test_roots: dict[int, int] = {}
        self.exported: dict[str, int] = {}
        self.offered = [action for action in program.actions if analysis.can_offer(action)]
        self._late_tables: dict[int, Callable[[], list[bool]]] = {}
        self.uptake: dict[tuple[str, int | None], int] = {}
        self.steps_emitted = 0
        self._kept: dict[object, int] = {}
        planning = program.planning
        self.trying, self.weights_stamp = (
            self.area(key, 8) if planning else 0 for key in ("trying", "stamp")
        )
        self.spent = self.area("spent", 8) if planning and planning.surveys else 0
        self._numbers: dict[object, int] = {}
        self._place_numbers: dict[Span, int] = {}
        self._file_name = file_name
        self._action_numbers = {action.routine: number for number, action in enumerate(program.actions, 1)}
        self.tables = {table: number for number, table in enumerate(program.tables.values())}
        self._labels: dict[SourceFile, list[tuple[int, int, str]]] = {}
        for span, label in sorted(program.labels, key=lambda entry: entry[0].start):
            self._labels.setdefault(span.file, []).append((span.start, span.end, label))

    def function(
        self, key: object, name: str, parameters: int, build: Callable[[Emitter], None], last: bool = False
    ) -> int:
        """The number of the function for `key`. It is built later, once; if `last`, when no other waits."""
        if key not in self._numbers:
            self._numbers[key] = len(self.functions)
            self.functions.append(function := Function(name, parameters + 1, build=build))
            (self._waiting_last if last else self._waiting).append(function)
        return self._numbers[key]

    def numbers_of(self, keys: Iterable[object]) -> tuple[int, ...]:
        """Of the functions for those keys that have one."""
        return tuple(self._numbers[key] for key in keys if key in self._numbers)

    def build_all(self) -> None:
        """Building one function may ask for more."""
        while queue := self._waiting or self._waiting_last:
            Emitter(self, queue.popleft()).finish()

    def area(self, key: object, size: int) -> int:
        """Zeroed memory outside the state, reserved once for each key."""
        if key not in self._kept:
            self._kept[key] = self.layout.reserve(size)
        return self._kept[key]

    def late_flag(self, key: object, number: Value, flags: Callable[[], list[bool]]) -> Value:
        """Looks up a choice's or an ending's number, from 1, in flags that are known only at the end."""
        self._late_tables[pointer := self.area(key, 8)] = flags
        return ir.load(ir.add(ir.load(pointer), number), 1)

    def fill_late_tables(self) -> None:
        for pointer, flags in self._late_tables.items():
            table = self.layout.constant(bytes([False, *flags()]))
            self.layout.image[pointer : pointer + 8] = table.to_bytes(8, "little")

    def tag(self, kind: Type) -> int:
        if isinstance(kind, Ref):
            return Tag.TABLES + self.tables[kind.table]
        return int(Tag.TEXT if kind == TEXT else Tag.TRUTH if kind == TRUTH else Tag.NUMBER)

    def number_of(self, action: m.Action | m.Routine) -> int:
        """From 1, since 0 is a pass."""
        return self._action_numbers[action.routine if isinstance(action, m.Action) else action]

    def stops(self, routine: m.Routine) -> Stop | None:
        does = self.analysis.reached[routine].does
        return "pauses" if "pauses" in does else "ends" if "ends" in does else None

    def ending(self, ending: m.Ending) -> int:
        return self.endings.setdefault(ending, len(self.endings) + 1)

    def site(self, problem: Problem, spans: Sequence[Span], frame: int = 0) -> int:
        text = self.layout.string
        row = (text(problem.code), text(problem.message), text(problem.hint), frame, *map(self.place, spans))
        return self.sites.setdefault(row, len(self.sites))

    def place(self, span: Span) -> int:
        if span not in self._place_numbers:
            labels = self._labels.get(span.file, [])
            before = labels[: bisect_right(labels, span.start, key=lambda label: label[0])]
            label = before[-1][2] if before and span.start < before[-1][1] else ""
            place, text = span.place(), self.layout.string
            file = text(self._file_name(place.file))
            row = (file, place.line, place.column, place.width, text(place.excerpt), text(label))
            self._place_numbers[span] = self.places.setdefault(row, len(self.places))
        return self._place_numbers[span]


class _Scope:
    """A generator would do, but this is made very often and takes a third as long."""

    def __init__(self, code: Emitter) -> None:
        self._code = code

    def __enter__(self) -> None:
        self._before = self._code._locals, self._code._top

    def __exit__(self, *_: object) -> None:
        self._code._locals, self._code._top = self._before


class Emitter:
    def __init__(self, unit: Unit, function: Function) -> None:
        self.unit, self.layout, self._function = unit, unit.layout, function
        self.steps: list[Step] = []
        # A variable's value, or for a set or list, its address.
        self.bound: dict[m.Variable, Value] = {}
        # The calls of the values that are being inlined, innermost first.
        self.inlined: tuple[Span, ...] = ()
        # The statement or query that is being lowered, and the calls that it is inlined in.
        self._at: tuple[Span, ...] = ()
        self._emitted_before = unit.steps_emitted
        self.jumps: dict[str, int] = {}
        self.routine: m.Routine | None = None
        self.in_test = self.may_pause = False
        self.holders: tuple[Holder, ...] = ()
        # The steps that may follow this point, each with the holders that are in its scope.
        self.to_come: tuple[tuple[Sequence[m.Part], tuple[Holder, ...]], ...] = ()
        # What to do before going on from a pause at this point.
        self.on_resuming: list[Step] = []
        # What to do before a return.
        self.on_leaving: list[Step] = []
        # Where the notes of this routine's local names are, and who could not tell that it was called.
        self.notes: dict[m.Variable, Value] = {}
        self.block_of_notes: Value | None = None
        self.blind_at_entry: Value = 0
        self._locals = self._most_locals = function.parameters
        # The first 8 bytes of a frame say which call made it.
        self._top = self._most_top = 8
        self._labels = 0

    def finish(self) -> None:
        function = self._function
        function.build(self)
        function.body, function.locals, function.frame = self.steps, self._most_locals, self._most_top
        if self.may_pause:
            function.body, function.locals = pauses.resumable(self.steps, self._most_locals, self._labels + 1)

    @property
    def parameters(self) -> list[Value]:
        return [ir.Get(number) for number in range(1, self._function.parameters)]

    def reach(self, span: Span) -> None:
        """Notes where in the sources the next steps come from, and refuses code that has grown too large."""
        self._at, total = (span, *self.inlined), self.unit.steps_emitted
        if total - self._emitted_before > LARGEST_ROUTINE:
            hint = f"The most is {LARGEST_ROUTINE:,} steps. Move parts of it into procedures or values."
            raise error("limit", span, f"'{self._function.name}' is too long, with its rules.", hint)
        if total > LARGEST_CODE:
            hint = f"The most is {LARGEST_CODE:,} steps. Put what repeats into a procedure or a table."
            raise error("limit", span, "This game compiles to too much code.", hint)

    def emit(self, step: Step) -> None:
        self.unit.steps_emitted += 1
        self.steps.append(step)

    def local(self, value: Value | None = None) -> Value:
        made = _get(self._locals)
        self._locals += 1
        if self._locals > self._most_locals:
            self._most_locals = self._locals
        if value is not None:
            self.set(made, value)
        return made

    def pin(self, value: Value) -> Value:
        """The value in a form that is cheap to use more than once."""
        is_in_frame = isinstance(value, ir.Binary) and value.left == FRAME and isinstance(value.right, int)
        return value if is_in_frame or isinstance(value, (int, ir.Get)) else self.local(value)

    def set(self, local: Value, value: Value) -> None:
        assert isinstance(local, ir.Get)
        self.emit(ir.Set(local.local, value))

    def increase(self, local: Value, by: Value = 1) -> None:
        self.set(local, ir.op("+", local, by))

    def store(self, address: Value, value: Value, size: int = 8) -> None:
        self.emit(ir.store(address, value, size))

    def bump(self, address: Value, by: Value = 1) -> None:
        self.store(address, ir.op("+", ir.load(address), by))

    def space(self, size: int) -> Value:
        address = self.top
        self._top += rounded(size)
        self._most_top = max(self._most_top, self._top)
        return address

    @property
    def top(self) -> Value:
        return _in_frame(self._top)

    def scope(self) -> AbstractContextManager[None]:
        """Locals and frame space that are taken inside are free again afterwards."""
        return _Scope(self)

    @contextmanager
    def recording(self) -> Iterator[list[Step]]:
        """Gathers the steps inside, to be put somewhere else."""
        outer, self.steps = self.steps, []
        yield self.steps
        self.steps = outer

    @contextmanager
    def block(self, kind: type[ir.Block | ir.Loop] = ir.Block) -> Iterator[int]:
        self._labels += 1
        label = self._labels
        outer, self.steps = self.steps, []
        yield label
        body, self.steps = self.steps, outer
        self.emit(kind(label, body))

    @contextmanager
    def loop(self, rounds: int | None = None) -> Iterator[int]:
        """`rounds` is the most that it goes round between two decisions. Without it, its work is counted."""
        with self.block(ir.Loop) as label:
            self._function.loops[label] = rounds, self._at
            yield label

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        outer, self.steps = self.steps, []
        yield
        body, self.steps = self.steps, outer
        if not isinstance(condition, int):
            self.emit(ir.If(condition, body))
        elif condition:
            self.steps += body

    @contextmanager
    def counting(self, first: Value, last: Value, rounds: int | None = None) -> Iterator[Value]:
        if rounds is None and isinstance(first, int) and isinstance(last, int):
            rounds = max(0, last - first + 1)
        last, counter = self.pin(last), self.local(ir.op("-", first, 1))
        with self.loop(rounds) as label:
            self.leave_if(ir.op(">=", counter, last), label)
            self.increase(counter)
            yield counter

    def below(self, limit: Value, rounds: int | None = None) -> AbstractContextManager[Value]:
        """Counts from 0."""
        return self.counting(0, ir.op("-", limit, 1), rounds)

    @contextmanager
    def jumping(self, **labels: int) -> Iterator[None]:
        before, self.jumps = self.jumps, {**self.jumps, **labels}
        yield
        self.jumps = before

    def for_action(self, number: Value, actions: Iterable[m.Action]) -> Iterator[m.Action]:
        """The steps that are emitted for each action run only if it has this number."""
        for action in actions:
            with self.scope(), self.when(ir.op("==", number, self.unit.number_of(action))):
                yield action

    def leave_if(self, condition: Value, label: int) -> None:
        if condition != 0:
            self.emit(ir.Break(label) if isinstance(condition, int) else ir.If(condition, [ir.Break(label)]))

    def return_if(self, condition: Value, value: Value = 0) -> None:
        with self.when(condition):
            self.emit(ir.Return(value))

    def site(self, problem: Problem, span: Span | None) -> int:
        spans = ([span] if span else []) + list(self.inlined)
        return self.unit.site(problem, spans, self._top if problem is CALL else 0)

    def fault_if(self, condition: Value, problem: Problem, span: Span | None, value: Value = 0) -> None:
        if condition != 0:
            with self.when(condition):
                if self.unit.trying:
                    with self.when(self._may_give_up(problem)):
                        if self.unit.spent and problem.code == "peeking":
                            self.store(self.unit.area("has peeked", 8), 1)
                        self.store(self.unit.trying, GAVE_UP)
                        self.emit(self._giving_up)
                self.emit(ir.Fault(self.site(problem, span), value))

    def _may_give_up(self, problem: Problem) -> Value:
        """What a seat may remember is unknown only once that is followed; the host then plays again."""
        unit, mind = self.unit, self.layout.minds
        if problem.code == "peeking" and unit.forgetful:
            return 0
        if problem.code != "peeking" or mind is None:
            return ir.load(unit.trying)
        is_surveying = ir.load(unit.area("survey", 16)) if unit.spent else 0
        return ir.either(ir.op("or", ir.load(mind.following), is_surveying), ir.load(unit.trying), 0)

    @property
    def _giving_up(self) -> Step:
        return ir.Break(self.jumps["failed"]) if "failed" in self.jumps else ir.Return(0)

    def pass_on_giving_up(self) -> None:
        if self.unit.trying:
            self.steps.append(ir.If(ir.op("==", ir.load(self.unit.trying), GAVE_UP), [self._giving_up]))

    def refuel(self) -> None:
        self.store(Slot.FUEL, 0)
        if self.unit.spent:
            self.bump(self.unit.spent, ir.load(Slot.WORK))
        # One allowance has to last for the whole of a check.
        if not self.unit.checking:
            self.store(Slot.WORK, 0)

    def use_fuel(self, span: Span) -> None:
        self.bump(Slot.FUEL)
        self.fault_if(ir.op(">", ir.load(Slot.FUEL), MOST_ROUNDS), _ENDLESS, span)

    def call(
        self, function: int, *arguments: Value, span: Span | None = None, stops: Stop | None = None
    ) -> Value:
        result = self.local()
        self.store(self.top, self.site(CALL, span))
        assert isinstance(result, ir.Get)
        step = ir.Set(result.local, ir.Call(function, [self.top, *arguments]))
        ended = [ir.If(_HAS_ENDED, [self.unwinding])] if stops else []
        if stops == "pauses":
            self.may_pause = True
            self.steps.append(ir.PausingCall([step, *ended * ("end" in self.jumps)], self.on_resuming))
        else:
            self.steps += [step, *ended * (stops == "ends")]
            self.pass_on_giving_up()
        return result

    @property
    def unwinding(self) -> Step:
        """Where an ending goes: to the private block around it, or else out of the function."""
        return ir.Break(self.jumps["end"]) if "end" in self.jumps else ir.Return(0)

    def helper(
        self,
        build: Callable[..., None],
        *arguments: Value,
        of: tuple[object, ...] = (),
        name: str = "",
        span: Span | None = None,
        stops: Stop | None = None,
    ) -> Value:
        """Calls the function that `build(*of, code)` writes, once for each `of`."""
        function = self.unit.function(
            (build, *of), name or build.__name__, len(arguments), partial(build, *of)
        )
        return self.call(function, *arguments, span=span, stops=stops)

    def log(self, tag: int, value: Value = 0) -> None:
        with self.scope():
            self.helper(append, int(tag), value)

    def log_words(self, words: str) -> None:
        self.log(Tag.TEXT, self.layout.string(words))

    def form(self, call: m.Call) -> m.Form:
        return self.unit.program.definition(call.routine).form

    def named(self, kind: Type, value: Value, span: Span) -> m.Local:
        """An expression for a value that is already worked out."""
        variable = m.Variable("", kind)
        self.bound[variable] = self.pin(value)
        return m.Local(kind, span, variable)

    def copy(self, to: Value, source: Value, size: int) -> None:
        if size > 64:
            self.emit(ir.Copy(to, source, size))
            return
        to, source = self.pin(to), self.pin(source)
        for offset in range(0, size, 8):
            self.store(ir.add(to, offset), ir.load(ir.add(source, offset)))

    def clear(self, address: Value, size: int) -> None:
        if size > 64:
            self.emit(ir.Clear(address, size))
            return
        address = self.pin(address)
        for offset in range(0, size, 8):
            self.store(ir.add(address, offset), 0)


def append(code: Emitter) -> None:
    """(tag, value) adds an entry to the log."""
    tag, value = code.parameters
    end = code.local(ir.load(Slot.LOG_END))
    code.fault_if(ir.op(">=", end, ir.load(Slot.LOG_LIMIT)), _FULL, None)
    code.store(end, tag, 4)
    code.store(ir.add(end, 4), value, 4)
    code.store(Slot.LOG_END, ir.add(end, 8))
