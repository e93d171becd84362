"""The `run` and `replay` commands, which tell one game."""

from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.bots.seats import bots_for
from scenarist.cli import flags, reports
from scenarist.cli.output import say
from scenarist.cli.parameters import Argument, Option
from scenarist.cli.seating import noted
from scenarist.matches.match import Match, seed_or_any
from scenarist.support.diagnostics import ScenarioError
from scenarist.support.outputs import Kind, Output


def run(
    target: flags.Target,
    setup: flags.SetUp,
    view: flags.View = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Keep the game, for 'replay'.")] = None,
    trace: Annotated[bool, Option("--trace", help="Tell which rule fired, and what it changed.")] = False,
    seed: flags.Seed = None,
    bot: flags.Bots = (),
    engine: flags.Engine = "wasm",
    max_decisions: flags.MaxDecisions = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    record = save and Output(save, Kind.BOTS_GAME, force)
    game = noted(pipeline.load(target, pipeline.seating(setup, bot), trace))
    if record:
        from scenarist.table.saves import game_text

        game_json = game_text(game)
    match = Match(
        game,
        seed_or_any(seed),
        engine,
        listeners=(view, None) if save or as_json else (view,),
        started=False,
        bots=bots_for(game, bot),
    )
    if seed is None and reports.keeps_secrets(game, view):
        # It is for whoever runs the game, and no part of what the seat is told.
        say(f"Seed {match.seed}.", errors=True)
    try:
        match.play_out(max_decisions)
    except ScenarioError:
        if not as_json:
            reports.story(match, view)
        raise
    finally:
        if record:
            from scenarist.table.saves import saved

            record.write(saved(match, game_json=game_json))
    reports.run(match, view, as_json)


def replay(
    file: Annotated[Path, Argument(help="A saved game.")],
    view: flags.View = None,
    engine: flags.Engine = "wasm",
    as_json: flags.Json = False,
) -> None:
    saved = pipeline.saved_game(file)
    match, note = saved.match(engine, (view, None)), saved.record.get("note", "")
    try:
        saved.replay(match)
        reports.run(match, view, as_json, note)
    finally:
        # A note on a game that stopped at an error is the one that its author most needs.
        if note and not as_json:
            say("\nThe player's note:", style="bold")
            say("\n".join(f"  {line}".rstrip() for line in note.splitlines()))
