"""Runs the checks that a game declares, on the same lowering and engines as play."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from scenarist.codegen.lowering import lower
from scenarist.language import tree as m
from scenarist.language.make import unqualified
from scenarist.language.program import Check, Mode, Program
from scenarist.passes import sequence
from scenarist.runtime import narration
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.runtime.machine import Fault, Machine
from scenarist.support.diagnostics import Diagnostic, Place, Span
from scenarist.support.limits import MOST_ROUNDS_CHECKED

# Where set-up has choices or dice, a finding must come up in every one of this many set-ups.
SET_UPS_TRIED = 16
_MOST_DECISIONS = 2000
_MOST_FINDINGS = 50

# The same statement about the same place is the same finding, whatever its figures.
Findings = dict[tuple[object, Place], list[Diagnostic]]


def code_of(check: Check) -> str:
    return f"check-{unqualified(check.routine.name).replace('_', '-')}"


def run_checks(program: Program, header: Span, engine: str = "python") -> list[Diagnostic]:
    """`header` is blamed for a finding that is about nothing in particular."""
    wanted = [check for check in program.checks if any(map(_can_report, program.body(check.routine)))]
    if not wanted:
        return []
    runner = _Runner(program, wanted, header.place(), engine)
    stages = dict.fromkeys(check.after for check in wanted)
    return [one for stage in stages for one in runner.certain([c for c in wanted if c.after is stage])]


def _can_report(part: m.Part) -> bool:
    """Lowering is most of the cost, and many checks have nothing to look at in a given scenario."""
    if isinstance(part, m.Refuse) or (isinstance(part, m.Call) and part.routine.kind != "value"):
        return True
    is_idle = isinstance(part, m.For) and _is_empty(part.source)
    return not is_idle and any(map(_can_report, m.children(part)))


def _is_empty(things: m.Expr | None) -> bool:
    if isinstance(things, m.Query):
        return _is_empty(things.source) or _is_empty(things.where)
    if isinstance(things, m.Everything):
        return things.table.size == 0
    return isinstance(things, m.Const) and not things.value


class _Runner:
    def __init__(self, program: Program, wanted: list[Check], header: Place, engine: str) -> None:
        self._own, self._header = {file.path for file in program.own}, header
        build, mode = replace(program, checks=tuple(wanted)), Mode("checks", skipped=("fold",))
        self._routines, trees = build.checked, sequence.run(build, mode)
        self._game = lower(trees.last, mode, trees.analysis, str)
        self._machine = Machine(self._game, engine)

    def certain(self, wanted: list[Check]) -> list[Diagnostic]:
        """What these checks, which share a set-up, find however its choices and dice fall."""
        found, varies = self._once(wanted, 1)
        if not varies:
            return [one for same in found.values() for one in same]
        alike = {one for same in found.values() for one in same}
        for seed in range(2, SET_UPS_TRIED + 1):
            if not found:
                break
            codes = {one.code for same in found.values() for one in same}
            again, _ = self._once([c for c in wanted if code_of(c) in codes] or wanted, seed)
            found = {key: same for key, same in found.items() if key in again}
            alike &= {one for same in again.values() for one in same}
        note = f"This came up in each of {SET_UPS_TRIED} set-ups tried"
        return [
            replace(one, hint=f"{one.hint} ({note}{'' if one in alike else ', with other details'}.)")
            for same in found.values()
            for one in [one for one in same if one in alike] or same[:1]
        ]

    def _once(self, wanted: list[Check], seed: int) -> tuple[Findings, bool]:
        """The findings in one set-up, and whether they may depend on choices or dice."""
        machine, stage = self._machine, wanted[0].after
        machine[Slot.LISTENERS], machine[Slot.STOP_AT] = 0, _MOST_DECISIONS
        machine.run("begin", seed)
        dice = machine[Slot.CHANCE]
        found: Findings = {}
        varies = False

        def run(routine: m.Routine, check: Check | None) -> None:
            nonlocal varies
            before = len(found)
            for statement, one in self._call(routine, check):
                same = found.setdefault((statement, one.place), [])
                same += [one] if one not in same and len(same) < _MOST_FINDINGS else []
            varies |= len(found) > before and (machine[Slot.DECISIONS] > 0 or machine[Slot.CHANCE] != dice)

        if stage:
            run(stage, None)
        start = machine.snapshot()
        for check in [] if found else wanted:
            machine.restore(start)
            run(check.routine, check)
        return found, varies

    def _call(self, routine: m.Routine, check: Check | None) -> Iterator[tuple[object, Diagnostic]]:
        """Runs a check or a set-up. Each finding comes with the statement that made it."""
        code = code_of(check) if check else "refused"
        name = f"The check '{routine.name}'" if check else f"The set-up '{routine.name}'"
        problem = None
        try:
            self._machine.run(f"run {self._routines.index(routine)}")
            if self._machine[Slot.WAITING]:
                message = f"{name} is still going after {_MOST_DECISIONS:,} random decisions."
                problem = Diagnostic(
                    "broken-check", message, routine.span.place(), "Make sure that it can finish."
                )
        except Fault as fault:
            problem = replace(fault.diagnostic, seed=None)
            if problem.code == "endless-loop":
                problem = replace(problem, message=f"This has gone round {MOST_ROUNDS_CHECKED:,} times.")
            if problem.code == "refused":
                problem = replace(problem, code=code)
            elif check:
                problem = replace(
                    problem, code="broken-check", message=f"{name} could not finish. {problem.message}"
                )
        wants = ((f"check {routine.name}: {check.description}", routine.span.place()),) if check else ()
        reported = [(site, replace(one, code=code, related=wants)) for site, one in self._reported()]
        # What goes wrong after an error may only follow from it.
        errors = [(site, one) for site, one in reported if one.severity == "error"]
        yield from reported if check else errors[:1]
        if problem and not errors:
            yield routine, problem

    def _reported(self) -> Iterator[tuple[int, Diagnostic]]:
        game = self._game
        lines = [e for e in narration.events(game, self._machine.take_log()) if e.tag == Tag.LINE]
        for line, blamed in pairwise(lines):
            if line.value < 0:
                site = game.site(-line.value)
                place = game.place(blamed.value - 1)[0] if blamed.value else self._header
                # A warning about what another file wrote is for that file's author.
                if place.file in self._own or site.code == "error":
                    found = Diagnostic("", line.text, place, site.hint)
                    yield line.value, found if site.code == "error" else replace(found, severity="warning")
