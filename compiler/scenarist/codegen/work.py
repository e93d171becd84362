"""Bounds the work between two decisions, so that no game can think for hours."""

from scenarist.codegen.emitter import FUELLED, Unit
from scenarist.language.tree import Problem
from scenarist.runtime.compiled import ir, meter
from scenarist.runtime.compiled.ir import Step, Value
from scenarist.runtime.compiled.memory import Slot
from scenarist.support import limits


class _Counter:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._most = limits.MOST_WORK_CHECKED if unit.checking else limits.MOST_WORK
        rounds = limits.MOST_ROUNDS_CHECKED if unit.checking else limits.MOST_ROUNDS
        self._cheap_round = self._most // rounds // 2
        when = "" if unit.checking else " with no decision"
        self._problem = Problem(
            "limit",
            f"This takes more than {self._most:,} steps{when}.",
            "Look for loops and queries inside each other, and for values that call each other many times.",
        )

    def uncounted(self, function: int, label: int, work: int) -> int | None:
        rounds, _ = self._unit.functions[function].loops[label]
        if rounds == FUELLED:
            # Its rounds are counted already, and they run out first.
            return 1 if work <= self._cheap_round else None
        return None if rounds is None else max(rounds, 1) * work

    def spend(self, work: Value) -> list[Step]:
        return [ir.store(Slot.WORK, ir.op("+", ir.load(Slot.WORK), work))]

    def check(self, function: int, label: int | None) -> list[Step]:
        # With no place of its own, the fault is told at the call.
        spans = () if label is None else self._unit.functions[function].loops[label][1]
        site = self._unit.site(self._problem, spans)
        return [ir.If(ir.op(">", ir.load(Slot.WORK), self._most), [ir.Fault(site, 0)])]


def add_counters(unit: Unit) -> None:
    meter.add_counters(unit.functions, _Counter(unit))
