"""Works out constants, and gives what is made of constants its narrowest type."""

from collections.abc import Callable
from dataclasses import replace

from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Evaluator, Faulty, OutOfReach, TooLong
from scenarist.language.folding import known, narrowest
from scenarist.language.ops import Members
from scenarist.support.diagnostics import ScenarioError, Span, error
from scenarist.support.limits import LONGEST_LIST, MOST_CONSTANT_STEPS


def narrowed(expression: m.Expr) -> m.Expr:
    """It stays as it is written. The pass `fold` replaces it."""
    value = known(expression)
    return (
        expression if value is None or value.type == expression.type else replace(expression, type=value.type)
    )


def too_early(span: Span) -> ScenarioError:
    message = "This cannot be worked out while the game is being put together."
    return error("not-constant", span, message, "Use only options, variants, rows and plain constants here.")


class Constants(Evaluator):
    """Reads each field as the game starts. One allowance of steps serves the whole game."""

    def __init__(self, start_of: Callable[[m.Field, Members], m.Constant]) -> None:
        super().__init__(MOST_CONSTANT_STEPS)
        self._start_of = start_of

    def cell(self, read: m.Read, rows: Members) -> m.Constant:
        return self._start_of(read.field, rows)

    def unusual(self, call: m.Builtin, bound: Bound) -> m.Constant:
        return 1 if isinstance(call, m.Switch) else super().unusual(call, bound)

    def of(self, expression: m.Expr, given: Bound | None = None) -> m.Const:
        try:
            value = self.value(expression, given or {})
        except Faulty as fault:
            raise error("range", fault.part.span, fault.message, fault.hint) from None
        except TooLong as spent:
            message = f"Working out this game's constants takes more than {MOST_CONSTANT_STEPS:,} steps."
            hint = "Make this a 'value', which is worked out in play."
            raise error("limit", spent.part.span, message, hint) from None
        except OutOfReach as unknown:
            message = "This must be known before the game starts, and is not."
            hint = "Use figures, rows, table cells and constants; or work it out in a 'value' or a procedure."
            raise error("not-constant", unknown.part.span, message, hint) from None
        if isinstance(value, tuple) and len(value) > LONGEST_LIST:
            message = f"This list has {len(value):,} members."
            raise error("limit", expression.span, message, f"The most is {LONGEST_LIST:,}.")
        return m.Const(narrowest(expression.type, value), expression.span, value)
