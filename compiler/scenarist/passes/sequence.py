"""The passes, in the order that they run."""

from collections.abc import Callable
from typing import NamedTuple

from scenarist.analysis.effects import Analysis, roots
from scenarist.language.program import Mode, Program
from scenarist.passes.adjoin import adjoin
from scenarist.passes.blame import blame
from scenarist.passes.cache import cache
from scenarist.passes.chart import chart
from scenarist.passes.defer import defer
from scenarist.passes.flood import flood
from scenarist.passes.fold import fold
from scenarist.passes.follow import follow, forget
from scenarist.passes.fuse import fuse
from scenarist.passes.index import index
from scenarist.passes.inline import inline
from scenarist.passes.mask import mask
from scenarist.passes.plan import plan
from scenarist.passes.precompute import precompute
from scenarist.passes.prune import prune
from scenarist.passes.ray import ray
from scenarist.passes.sift import sift
from scenarist.passes.sight import sight
from scenarist.passes.suppose import suppose
from scenarist.passes.tabulate import tabulate
from scenarist.passes.tally import tally
from scenarist.passes.trace import trace
from scenarist.passes.weave import weave


class Pass(NamedTuple):
    change: Callable[[Program], Program]
    is_wanted: Callable[[Mode], bool] = lambda mode: True


class Optimization(NamedTuple):
    """It changes no routine's effects, so one analysis serves them all; and a game is right without it."""

    change: Callable[[Program, Analysis], Program]
    is_wanted: Callable[[Mode], bool] = lambda mode: True


PASSES: dict[str, Pass | Optimization] = {
    "fold": Pass(fold),
    "blame": Pass(blame),
    "mask": Pass(mask, lambda mode: mode.follows),
    "tally": Pass(tally, lambda mode: mode.plays),
    "trace": Pass(trace, lambda mode: mode.trace),
    "suppose": Pass(suppose),
    "plan": Pass(plan),
    "sight": Pass(sight),
    "weave": Pass(weave),
    "follow": Pass(follow, lambda mode: mode.follows),
    "forget": Pass(forget, lambda mode: not mode.knows),
    "prune": Optimization(prune),
    "fuse": Optimization(fuse),
    "index": Optimization(index),
    "tabulate": Optimization(tabulate),
    # Tests and checks run too briefly to gain from these.
    "precompute": Optimization(precompute, lambda mode: mode.plays),
    "adjoin": Optimization(adjoin, lambda mode: mode.plays),
    "sift": Optimization(sift, lambda mode: mode.plays),
    "ray": Optimization(ray, lambda mode: mode.plays),
    "chart": Optimization(chart, lambda mode: mode.plays),
    "flood": Optimization(flood, lambda mode: mode.plays),
    "cache": Optimization(cache, lambda mode: mode.plays),
    "inline": Optimization(inline),
    "defer": Optimization(defer),
}
OPTIMIZATIONS = tuple(name for name, step in PASSES.items() if isinstance(step, Optimization))


class Trees(NamedTuple):
    # By each pass's name, whether or not it ran. They share all that is alike.
    after: dict[str, Program]
    last: Program
    analysis: Analysis


def run(program: Program, mode: Mode) -> Trees:
    after: dict[str, Program] = {}
    analysis = None
    for name, step in PASSES.items():
        is_wanted = step.is_wanted(mode) and name not in mode.skipped
        if is_wanted and isinstance(step, Pass):
            program, analysis = step.change(program), None
        elif is_wanted and isinstance(step, Optimization) and mode.optimize:
            analysis = analysis or Analysis(program, roots(program, mode))
            program = step.change(program, analysis)
        after[name] = program
    return Trees(after, program, analysis or Analysis(program, roots(program, mode)))
