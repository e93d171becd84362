"""The passes, in the order that they run."""

from scenarist.language.program import Mode, Program
from scenarist.passes.blame import blame
from scenarist.passes.sight import sight
from scenarist.passes.tally import tally
from scenarist.passes.trace import trace
from scenarist.passes.weave import weave


def run(folded: Program, mode: Mode) -> Program:
    """`fold` has run already, since lint and the rulebook read what it gives."""
    program = folded
    for step, is_wanted in (
        (blame, True),
        (tally, mode.plays),
        (trace, mode.trace),
        (sight, True),
        (weave, True),
    ):
        program = step(program) if is_wanted else program
    return program
