"""The table of built-ins is whole, and the tables of a compiled game hold only plain data."""

import pickle

import pytest

from scenarist import pipeline
from scenarist.codegen import builtins
from scenarist.language import ops


def test_every_built_in_has_one_emitter():
    emitted = [op.name for table in (builtins.emitters(), builtins.WALKERS, builtins.FILLERS) for op in table]
    only_in_notes = [ops.HANDED.name, ops.UNTOLD.name]
    assert sorted(emitted + only_in_notes) == sorted(ops.BY_NAME)


@pytest.mark.parametrize("target", ["classics/othello", "classics/kuhn-poker", "castle-quest"])
def test_a_compiled_game_keeps_nothing_of_the_syntax_that_it_came_from(target):
    tests = pipeline.test_build(target, pipeline.AS_WRITTEN, pipeline.AS_WRITTEN, mutate=True)
    for game in (pipeline.load(target), tests):
        assert b"scenarist.front" not in pickle.dumps(game)
