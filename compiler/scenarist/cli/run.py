"""The `run` and `replay` commands, which tell one game."""

from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.cli import flags, reports
from scenarist.cli.parameters import Argument, Option
from scenarist.front import sources
from scenarist.matches.match import Match
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.support.outputs import Kind, Output


def run(
    target: flags.Target,
    view: flags.View = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Keep the game, for 'replay'.")] = None,
    trace: Annotated[bool, Option("--trace", help="Tell which rule fired, and what it changed.")] = False,
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    seed: flags.Seed = None,
    bot: flags.Bots = None,
    engine: flags.Engine = "wasm",
    max_decisions: flags.MaxDecisions = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Play one game, and tell it."""
    record = save and Output(save, Kind.BOTS_GAME, force)
    game = pipeline.load(target, flags.setup(option, variant, use, without), trace)
    if record:
        from scenarist.runtime.compiled.verify import text_for_file

        game_json = text_for_file(game)
    match = Match(
        game,
        flags.seed_or_any(seed),
        engine,
        listeners=(view, None) if save else (view,),
        started=False,
        bots=flags.bots(game, bot),
    )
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
    file: Annotated[Path, Argument(help="A game that 'play' or 'run --save' wrote.")],
    view: flags.View = None,
    engine: flags.Engine = "wasm",
    as_json: flags.Json = False,
) -> None:
    """Tell a saved game again."""
    from scenarist.table.saves import replayed

    data = sources.read_bytes(file, sources.LARGEST_COMPILED_FILE)
    if data is None:
        raise UsageError(f"There is no file '{file}'.")
    reports.run(replayed(file, data, sources.BUNDLED_FOLDERS, engine, view), view, as_json)
