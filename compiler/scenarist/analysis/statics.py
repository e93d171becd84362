"""Works out, for every case at once, an expression that reads nothing changeable."""

from collections.abc import Sequence
from itertools import product
from math import prod

from scenarist.analysis.effects import Analysis
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Evaluator, OutOfReach, Run, Unworkable, converted
from scenarist.language.ops import Members
from scenarist.language.program import Program
from scenarist.language.types import TRUTH, ListOf, Number, Ref, SetOf, Type

# Python is slow at this, and a large game takes long enough to compile.
_MOST_ROUTINES, _MOST_CASES, _STEPS_EACH, _STEPS_IN_ALL = 150, 3500, 60_000, 100_000
_HEAD_START = 0.05


def is_small(analysis: Analysis) -> bool:
    """Whether the game is small enough for the passes that work things out beforehand."""
    return len(analysis.reached) <= _MOST_ROUTINES


def figures_of(kind: Type) -> range | None:
    """They include 0, which is what a secret reads as while it is blanked."""
    if isinstance(kind, Ref):
        return None if kind.table.kind == "piece" else range(kind.table.size + 1)
    if isinstance(kind, Number):
        return range(min(kind.low, 0), max(kind.high, 0) + 1)
    return range(2) if kind == TRUTH else None


def is_of(kind: Type, figure: int) -> bool:
    return kind.holds(figure) if isinstance(kind, Number) else bool(figure) or getattr(kind, "optional", True)


def listed(kind: Type, results: Sequence[m.Constant], arguments: Sequence[m.Expr]) -> m.Expr:
    """Looks up one of the results, which are in the order that `Statics.results` gives."""
    axes = tuple(figures_of(argument.type) or range(0) for argument in arguments)
    return m.Listed(kind, arguments[0].span, tuple(arguments), axes, tuple(results))


class Statics(Evaluator):
    def __init__(self, program: Program, analysis: Analysis) -> None:
        super().__init__(0)
        self._program, self._analysis, self._budget = program, analysis, _STEPS_IN_ALL

    def results(self, part: m.Expr, variables: Sequence[m.Variable]) -> list[m.Constant] | None:
        """The last variable changes fastest. None if a case faults, reads the game, or takes too long."""
        axes = [figures_of(variable.type) or range(0) for variable in variables]
        if not 0 < (cases := prod(map(len, axes))) <= _MOST_CASES or not self.is_static(part):
            return None
        self._steps_left = allowed = min(self._budget, _STEPS_EACH)
        found: list[m.Constant] = []
        try:
            for case in product(*axes):
                found.append(self._case(part, dict(zip(variables, case, strict=True))))
                # It gives up as soon as it has fallen well behind.
                if allowed - self._steps_left > allowed * (len(found) / cases + _HEAD_START):
                    return None
            return found
        except Unworkable:
            return None
        finally:
            self._budget -= allowed - self._steps_left

    def is_static(self, part: m.Expr) -> bool:
        effects = self._analysis.of(part)
        return not effects.does and not any(
            map(self._analysis.is_changeable, effects.reads - m.mentions(part))
        )

    def _case(self, part: m.Expr, bound: Bound) -> m.Constant:
        try:
            return self.value(part, bound)
        except Unworkable:
            if all(is_of(name.type, figure) for name, figure in bound.items() if isinstance(figure, int)):
                raise
            return () if isinstance(part.type, SetOf) else 0

    def definition(self, routine: m.Routine) -> m.Definition | None:
        return None if routine in self._analysis.recursive else self._program.definition(routine)

    def cell(self, read: m.Read, rows: Members) -> m.Constant:
        if (stored := read.field).seen_by or stored in self._program.varying:
            raise OutOfReach(read)
        return stored.cells.get(rows, stored.start or ()) or _nothing(stored.type)

    def unusual(self, call: m.Builtin, bound: Bound) -> m.Constant:
        if not isinstance(call, m.Listed):
            raise OutOfReach(call)
        place = 0
        for argument, axis in zip(call.arguments, call.axes, strict=True):
            if (figure := self.figure(argument, bound)) not in axis:
                raise OutOfReach(call)
            place = place * len(axis) + figure - axis.start
        return call.results[place]

    # The evaluator is more forgiving than the engines in these.

    def _read(self, read: m.Read, bound: Bound) -> m.Constant:
        if any(
            not is_of(index.type, self.figure(index, bound))
            for index in read.indices
            if type(index) is m.Local
        ):
            return _nothing(read.type)
        return super()._read(read, bound) or _nothing(read.type)

    def _builtin(self, call: m.Builtin, bound: Bound) -> m.Constant:
        result = super()._builtin(call, bound)
        is_long = isinstance(call.type, ListOf) and isinstance(result, tuple) and len(result) > call.type.most
        if is_long or call.op is ops.SCALE:
            raise OutOfReach(call)
        return result

    def _step(self, step: m.Statement, bound: Bound) -> Run | None:
        outcome = super()._step(step, bound)
        if isinstance(step, m.Assign) and isinstance(target := step.target, m.Local):
            converted(m.Convert(target.type, step.span, target, ""), bound[target.variable])
        return outcome


def _nothing(kind: Type) -> m.Constant:
    return 0 if isinstance(kind, Number) else make.blank(kind)
