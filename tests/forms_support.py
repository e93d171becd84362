"""What the tests of the forms compare games by."""

from pathlib import Path

from scenarist import pipeline
from scenarist.matches.match import Match

SAMPLES = Path(__file__).parent / "forms" / "samples"


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def log_of(target, seed=1, engine="python", decisions=60):
    match = Match(pipeline.load(target), seed, engine, listeners=(None,), started=False)
    match.play_out(decisions)
    return match.log()


def faults(target):
    return pipeline.lint(target, only_errors=True)


def pointed_at(found):
    """The text that a message underlines."""
    return found.place.excerpt[found.place.column - 1 :][: found.place.width]
