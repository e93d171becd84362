"""Lowers a plan's own lines in a window. Their actions contend with each other, and with the pass."""

from scenarist.codegen import scalars
from scenarist.codegen.bots import preferences, weighing
from scenarist.codegen.emitter import Emitter
from scenarist.language import tree as m
from scenarist.language.plans import ALONE
from scenarist.language.program import Menu
from scenarist.language.types import Collection, Ref
from scenarist.runtime.compiled import ir
from scenarist.runtime.compiled.ir import Value

_NO_FLOOR = -(2**62)


def _standing(code: Emitter) -> int:
    """The most points so far, and then how many options have them."""
    return code.unit.area("standing", 16)


def in_window(menu: Menu, code: Emitter) -> None:
    """(side, may pass, closes) tries what the plan is keen on, then the written lines, then what is left."""
    me, may_pass, closes = code.parameters
    lines = [line for line in menu.tactics if line.resort]
    taken, has_spoken = code.local(0), code.local(0)

    def contend(floor: Value, ties: Value, is_last_resort: bool) -> None:
        code.store(_standing(code), floor)
        code.store(_standing(code) + 8, ties)
        for line in lines:
            assert line.action
            with code.scope(), code.block() as inapt:
                if not is_last_resort:
                    scalars.branch(code, line.applies, False, inapt)
                    code.set(has_spoken, 1)
                name = f"plan for {line.action.name}"
                with code.when(code.helper(_contend, me, closes, of=(line,), name=name, span=line.span)):
                    code.set(taken, code.unit.number_of(line.action))
        code.return_if(taken, taken)

    # With nothing else to turn to, the best is taken however few its points.
    with code.when(ir.op("or", may_pass, ir.negated(weighing.is_set(code, ALONE)))):
        contend(1, 0, is_last_resort=False)
    verdict = code.helper(preferences.for_window, me, may_pass, of=(menu,), name="written lines")
    weighing.stop_trying(code)
    code.return_if(ir.op(">", verdict, 0), verdict)
    code.set(verdict, ir.either(has_spoken, preferences.NOTHING_FITS, verdict))
    code.return_if(ir.either(may_pass, ir.op("==", verdict, preferences.NOTHING_FITS), 0), verdict)
    with code.block() as unheeded:
        assert lines[0].resort
        scalars.branch(code, lines[0].resort, False, unheeded)
        contend(ir.either(may_pass, 0, _NO_FLOOR), may_pass, is_last_resort=True)
        code.set(verdict, preferences.NOTHING_FITS)
    code.emit(ir.Return(verdict))


def _moves_a_thing(code: Emitter, action: m.Action) -> bool:
    """Whether it changes its first parameter, and has a row to choose for it."""
    chosen = zip(action.routine.parameters, action.domains, strict=True)
    kinds = [one.type for one, domain in chosen if isinstance(domain.type, Collection)]
    if len(kinds) < 2 or not isinstance(first := action.routine.parameters[0].type, Ref):
        return False
    writes = code.unit.analysis.reached[action.routine].writes
    return isinstance(kinds[1], Ref) and any(getattr(one, "table", None) is first.table for one in writes)


def _contend(line: m.Tactic, code: Emitter) -> None:
    """(side, closes) gives whether this action has taken the lead.

    Where one thing after another is moved until a pass, it looks no further than the first with a good move.
    """
    assert line.action
    (code.bound[line.me], closes), action = code.parameters, code.unit.program.action_of[line.action]
    contest, leads = preferences.Contest(code, line.ranks), code.local(0)
    contest.go_on_from(_standing(code))

    def keep(contest: preferences.Contest) -> None:
        with code.when(contest.wins_toss()):
            preferences.keep_arguments(code, action)
            code.set(leads, 1)

    def stop_if_settled() -> None:
        with code.when(ir.op("and", leads, closes)):
            contest.leave_in(_standing(code))
            code.emit(ir.Return(1))

    preferences.contenders(
        code, action, line, keep, contest, stop_if_settled if _moves_a_thing(code, action) else None
    )
    contest.leave_in(_standing(code))
    code.emit(ir.Return(leads))
