"""The checker's tree is as it was written, and nothing that reads it can change it."""

import dataclasses
from collections.abc import Mapping

import pytest
from scratch import game_file

from scenarist.front import sources
from scenarist.front.link.linker import link
from scenarist.front.link.setup import Setup
from scenarist.front.typecheck.checker import check
from scenarist.front.typecheck.early import early
from scenarist.language import tree as m
from scenarist.language.types import Number
from scenarist.support.diagnostics import Report


def checked(path):
    files, report = sources.Files(), Report()
    return check(link(files.parsed(path), None, files, Setup(), report, early), None, report)


def test_the_checker_narrows_types_but_folds_nothing(tmp_path):
    program = checked(
        game_file(
            tmp_path,
            """
            option big: yes/no = no
            const size = 2
            value total = (size + 1) * 3 if not big else 100
            """,
        )
    )
    total = program.formula(next(routine for routine in program.routines if routine.name == "total"))
    assert isinstance(total, m.Conditional) and total.type == Number(9, 9)
    named = {part.name: part.formula is None for part in m.walk(total) if isinstance(part, m.Named)}
    assert named == {"size": False, "big": True}


def test_every_node_is_frozen_and_lists_the_nodes_that_it_holds():
    program = checked(sources.locate("castle-quest"))
    seen = set()

    def inspect(node):
        seen.add(type(node))
        for field in dataclasses.fields(node):
            held = getattr(node, field.name)
            assert not isinstance(held, list | set | Mapping), (type(node), field.name)
            holds_nodes = any(isinstance(one, m.Node) for one in (held if type(held) is tuple else [held]))
            # A constant's formula belongs to its declaration, not to each use.
            assert not holds_nodes or field.name in (*node.BRANCHES, "formula"), (type(node), field.name)
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(node, field.name, held)
        return node

    assert program.rewritten(inspect).definitions == program.definitions
    assert len(seen) > 20
