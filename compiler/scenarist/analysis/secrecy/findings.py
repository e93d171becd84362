"""What the leaks of a game mean: warnings for lint, and text that play must keep from some listeners."""

from typing import NamedTuple

from scenarist.analysis.secrecy.leaks import Leak, Secret, is_certain
from scenarist.analysis.secrecy.onlookers import Sight
from scenarist.analysis.secrecy.places import is_meant
from scenarist.analysis.secrecy.steps import possible_leaks
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.support.diagnostics import Span


class Doubtful(NamedTuple):
    # The outermost `{...}` of a line that may hold a secret; or all of the line, if a secret picks its words.
    parts: frozenset[Span] = frozenset()
    # The `if` and `for` steps, clauses and `put` lines that betray a secret by what they tell, or where.
    steps: frozenset[Span] = frozenset()
    # Those of the parts that tell a thing just before it is hidden.
    too_soon: frozenset[Span] = frozenset()


def certain_leaks(program: Program) -> list[Leak]:
    if not has_secrets(program):
        return []
    sight = Sight(program)
    return [leak for leak in _unmeant(sight) if _is_sure(leak, sight)]


def doubtful_text(program: Program) -> Doubtful:
    """The text that may tell some listener a secret. The program is folded, and not yet woven."""
    if not has_secrets(program):
        return Doubtful()
    sight = Sight(program)
    leaks = [leak for leak in _unmeant(sight) if leak.outlet.kind == "text"]
    outlets = [leak.outlet for leak in leaks]
    # A `?` shows that something is missing, but a line that is withheld does not, so that takes a sure leak.
    return Doubtful(
        frozenset(outlet.part for outlet in outlets if outlet.part),
        frozenset(leak.outlet.step for leak in leaks if leak.outlet.step and _is_sure(leak, sight)),
        frozenset(outlet.part for outlet in outlets if outlet.part and outlet.too_soon),
    )


def _is_sure(leak: Leak, sight: Sight) -> bool:
    return isinstance(leak.secret, Secret) and is_certain(leak.secret, leak.outlet, sight.seats)


def has_secrets(program: Program) -> bool:
    """Whether anything is hidden, or chosen in secret."""
    if any(stored.seen_by for stored in program.fields) or any(action.secret for action in program.actions):
        return True
    acting = (one for routine, one in program.definitions.items() if routine.kind != "value")
    return any(type(part) is m.Ask and part.secret for one in acting for part in m.walk(*m.children(one)))


def _unmeant(sight: Sight) -> list[Leak]:
    return [
        leak
        for leak in possible_leaks(sight)
        if isinstance(leak.secret, Secret) and not is_meant(leak.secret, leak.outlet, sight)
    ]
