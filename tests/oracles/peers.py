"""The classics that oracles.json has figures for. Those figures were made with OpenSpiel."""

import json
from pathlib import Path

import pytest

from scenarist import pipeline
from scenarist.front.link.setup import Setup

ORACLES = json.loads(Path(__file__).with_name("oracles.json").read_text(encoding="utf-8"))["games"]


def load(name):
    if name.startswith("hex_"):
        return pipeline.load("classics/hex", Setup(options=(("size", name.removeprefix("hex_")),)))
    return pipeline.load(f"classics/{name.replace('_', '-')}")


def each(names):
    cases = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]
    return pytest.mark.parametrize("name", cases)
