"""The `play` command."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.bots.seats import bots_for, seat_and_bot
from scenarist.cli import flags, output
from scenarist.cli.parameters import Argument, Option
from scenarist.cli.seating import noted
from scenarist.cli.terminal import Terminal
from scenarist.matches.match import require_playable, seed_or_any
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.support.paths import command_line
from scenarist.table.savefile import SaveFile, keep
from scenarist.table.saves import PERSON
from scenarist.table.session import Session


def play(
    setup: flags.SetUp,
    target: Annotated[str | None, Argument(help="A game's file, or a bundled name.")] = None,
    seat: Annotated[
        Sequence[str], Option("--seat", metavar="SEAT", help="A person plays this seat, or 'all'.")
    ] = (),
    save: Annotated[Path | None, Option(metavar="FILE", help="Keep the game in this new file.")] = None,
    resume: flags.Resume = None,
    seed: flags.Seed = None,
    bot: flags.Bots = (),
    engine: flags.Engine = "wasm",
    force: flags.Force = False,
) -> None:

    file = SaveFile.chosen(save, resume, force)
    if resume is None:
        if target is None:
            raise UsageError("Name a game to play, or go on with a saved one with --resume FILE.")
        game = noted(pipeline.load(target, pipeline.seating(setup, bot)))
        require_playable(game)
        people, bots = _people(game, seat, bot, []), bots_for(game, bot)
        session = Session.start(game, people, bots, seed_or_any(seed), engine)
        keep(session, file)
    else:
        if target or setup != pipeline.AS_WRITTEN or seed is not None:
            raise UsageError("A saved game is set up already. With --resume, give no target, set-up or seed.")
        saved = pipeline.saved_game(resume)
        before = [name for name, player in saved.record["players"].items() if player == PERSON]
        session = Session.resume(saved, engine, file, _people(saved.game, seat, bot, before), bot)
    _play(session)


def _people(game: Game, seats: flags.Bots, bots: flags.Bots, before: list[str]) -> list[str]:
    """Those named; else those who played before, or the first seat, but for seats that are given a bot."""
    bots_for(game, [f"{seat}=random" for seat in seats if seat != "all"])
    if seats:
        return game.seats if "all" in seats and "all" not in game.seats else list(seats)
    taken = {seat_and_bot(choice)[0] for choice in bots}
    free = [seat for seat in game.seats if seat not in taken]
    if not free:
        raise UsageError("No seat is left for a person. Name one with --seat, or watch bots with 'run'.")
    return [seat for seat in before if seat in free] or free[:1]


def _play(session: Session) -> None:

    is_live = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if is_live:
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives `input` its line editing)
    output.say(session.game.title, style="bold")
    players = (
        f"{s} ({'you' if s in session.people else f'{session.bots[s]} bot'})" for s in session.game.seats
    )
    output.say(f"Seats: {', '.join(players)}.")
    assert session.file is not None
    output.say(f"Every choice is saved in {session.file.path}. Type an option's number, or 'help'.")
    session.tell_host = tell_host
    try:
        Terminal(session, is_live).play()
    finally:
        output.say(parting_words(session, "play"))
    if session.fault:
        raise ScenarioError(session.fault)


def tell_host(news: str) -> None:
    output.say(news, style="yellow", errors=True)


def parting_words(session: Session, command: str) -> str:
    """Where the game is, after one more try if the last save failed."""
    if session.unsaved:
        session.save()
    assert session.file is not None
    if session.unsaved:
        raise ScenarioError(session.unsaved)
    if session.result or session.fault:
        return f"To hear it again: scenarist replay {command_line(session.file.path)}"
    return f"\nThe game is saved. To go on: scenarist {command} --resume {command_line(session.file.path)}"
