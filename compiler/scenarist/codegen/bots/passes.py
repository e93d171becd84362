"""Makes a random bot's pass one option among an action's many, without listing them.

The bot tries a parameter's candidates in a random order until one is legal. Dropping the pass into that
order afterwards puts it ahead of all `n` legal ones just 1 time in `n + 1`.
"""

from collections.abc import Callable

from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.program import Menu
from scenarist.language.types import Collection
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value
from scenarist.runtime.compiled.memory import Slot


def first_chosen(action: m.Action) -> int | None:
    """The place of the first parameter that is not worked out."""
    return next((at for at, domain in enumerate(action.domains) if isinstance(domain.type, Collection)), None)


def _candidates(code: Emitter) -> int:
    return code.unit.area("candidates", 8)


def _untried(code: Emitter) -> int:
    return code.unit.area("untried candidates", 8)


def _is_searching(code: Emitter) -> int:
    return code.unit.area("searching", 8)


def note_candidates(code: Emitter, many: Value) -> None:
    code.store(_candidates(code), many)


def note_untried(code: Emitter, many: Value) -> None:
    """They include the one that is about to be tried."""
    code.store(_untried(code), many)


def begin_search(code: Emitter) -> None:
    """The search has a machine of its own, so this is never taken back."""
    code.store(_is_searching(code), 1)


class Race:
    """The actions and the pass are drawn in a random order. To be taken, the pass must beat the options of
    the first legal action, and come before the second. So one option of one action is as likely as the pass.
    """

    def __init__(self, code: Emitter, menu: Menu, taken: Value, may_pass: Value, closes: Value) -> None:
        self._code, self._taken = code, taken
        self.is_needed = any(first_chosen(action) is not None for action in menu.actions)
        if self.is_needed:
            # A pass that closes a phase stays as likely as a whole action, or random wargames would crawl.
            self._is_on = code.local(
                ir.either(may_pass, ir.either(closes, ir.load(_is_searching(code)), 1), 0)
            )
            self._has_come, self._has_won = code.local(0), code.local(0)

    def pass_drawn(self, picked: int) -> None:
        self._code.leave_if(ir.either(self._is_on, self._has_won, 1), picked)
        self._code.set(self._has_come, 1)

    def run(self, action: m.Action, draw: Callable[[], Value], picked: int) -> None:
        code = self._code
        if first_chosen(action) is None:
            note_candidates(code, 1)
            note_untried(code, 1)
        with code.when(draw()):
            code.leave_if(ir.either(self._is_on, self._has_won, 1), picked)
            gap = ir.Random(ir.load(Slot.STREAM), ir.op("+", ir.load(_candidates(code)), 1))
            code.leave_if(ir.op("<", gap, ir.load(_untried(code))), picked)
            code.set(self._has_won, 1)
            with code.when(self._has_come):
                code.set(self._taken, 0)
                code.emit(ir.Break(picked))
