"""Works out what is made of constants alone, and empties the branches that a constant rules out."""

from scenarist.language.folding import simplified
from scenarist.language.program import Program


def fold(program: Program) -> Program:
    return program.rewritten(simplified)
