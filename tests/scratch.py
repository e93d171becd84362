"""Small games written on the spot, for tests of the compiler."""

import subprocess
import sys
from textwrap import dedent

from scenarist import pipeline
from scenarist.front.link.setup import Setup

START = 'game "Scratch"\nsides red, blue\n'
IDLE = 'procedure play: draw "over"\n'


def write(folder, text, name="scratch.scn"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def game_file(folder, body):
    """A game of two sides. The body's first line is line 3."""
    body = dedent(body).strip("\n") + "\n"
    return write(folder, START + body + ("" if "procedure play" in body else IDLE))


def compiled(folder, body, **setup):
    return pipeline.load(game_file(folder, body), Setup(**setup))


def errors(folder, body):
    return pipeline.lint(game_file(folder, body), only_errors=True)


def findings(folder, body, *codes):
    """What lint says about a small game: under these codes, or under all."""
    found = pipeline.lint(game_file(folder, body))
    return [one for one in found if not codes or one.code in codes or one.severity == "error"]


def command(*arguments, folder=None):
    call = [sys.executable, "-m", "scenarist", *map(str, arguments)]
    return subprocess.run(call, cwd=folder, capture_output=True, text=True, timeout=300, check=False)
