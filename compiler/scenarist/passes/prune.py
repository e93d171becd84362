"""Drops the routines that this build never runs, so that later passes have less to do."""

from dataclasses import replace

from scenarist.analysis.effects import Analysis
from scenarist.language.program import Program


def prune(program: Program, analysis: Analysis) -> Program:
    definitions = {
        routine: one for routine, one in program.definitions.items() if routine in analysis.reached
    }
    return replace(program, definitions=definitions, phrases={})
