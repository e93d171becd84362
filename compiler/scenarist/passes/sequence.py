"""The passes, in the order that they run."""

from collections.abc import Callable
from typing import NamedTuple

from scenarist.language.program import Mode, Program
from scenarist.passes.blame import blame
from scenarist.passes.fold import fold
from scenarist.passes.sight import sight
from scenarist.passes.tally import tally
from scenarist.passes.trace import trace
from scenarist.passes.weave import weave


class Pass(NamedTuple):
    change: Callable[[Program], Program]
    is_wanted: Callable[[Mode], bool] = lambda mode: True


PASSES = {
    "fold": Pass(fold),
    "blame": Pass(blame),
    "tally": Pass(tally, lambda mode: mode.plays),
    "trace": Pass(trace, lambda mode: mode.trace),
    "sight": Pass(sight),
    "weave": Pass(weave),
}


def run(folded: Program, mode: Mode) -> Program:
    """`fold` has run already, since lint and the rulebook read what it gives."""
    program = folded
    for name, step in PASSES.items():
        if name != "fold" and step.is_wanted(mode):
            program = step.change(program)
    return program
