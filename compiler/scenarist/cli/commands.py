"""The commands. Each reads its arguments, calls the library, and hands the result to a report."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from scenarist import pipeline, sources
from scenarist.cli import flags, output, reports
from scenarist.cli.convert import convert, schema
from scenarist.cli.explain import explain
from scenarist.cli.fmt import fmt
from scenarist.cli.info import info
from scenarist.cli.lint import lint
from scenarist.cli.lsp import lsp
from scenarist.cli.new import new
from scenarist.cli.play import play
from scenarist.cli.serve import serve
from scenarist.cli.sheet import sheet
from scenarist.cli.simulate import simulate
from scenarist.cli.tune import tune
from scenarist.diagnostics import ScenarioError, UsageError
from scenarist.play.match import Match

app = typer.Typer(
    help="Compile, check and play tabletop game scenarios that are written as text.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command("list")
def list_games(as_json: flags.Json = False) -> None:
    """List the bundled games, scenarios and modules."""
    games = []
    for name, path in sources.bundled().items():
        kind, title = sources.first_line(path) or ("", "")
        # A game that is named for its folder is a game, even if it extends a stand-in base.
        games.append(
            {"name": name, "kind": kind if "/" in name else "game", "title": title, "path": str(path)}
        )
    if as_json:
        output.as_json(games)
    else:
        output.table([game["name"], game["kind"], game["title"]] for game in games)


app.command()(info)
app.command()(new)
app.command()(lint)
app.command()(explain)
app.command()(fmt)
app.command()(convert)
app.command()(schema)
app.command()(lsp)


@app.command("compile")
def compile_game(
    target: flags.Target,
    file: Annotated[Path, typer.Option("-o", "--output", help="The file to write.")],
    emit: Annotated[Literal["game", "document"], typer.Option(help="What to write.")] = "game",
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    as_json: flags.Json = False,
) -> None:
    """Write a game as one JSON file that needs no sources."""
    setup = flags.setup(option, variant, use, without)
    if emit == "document":
        sources.write_whole(file, json.dumps(pipeline.document(target, setup), indent=2) + "\n")
    else:
        sources.write_whole(file, pipeline.load(target, setup).to_json())
    if as_json:
        output.as_json({"file": str(file), "format": 1})
    else:
        output.say(f"Wrote {file}.")


@app.command()
def run(
    target: flags.Target,
    view: flags.View = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the game, for 'replay'.")] = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Tell which rule fired, and what it changed.")
    ] = False,
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    seed: flags.Seed = None,
    bot: flags.Bots = None,
    engine: flags.Engine = flags.EngineName.wasm,
    max_decisions: flags.MaxDecisions = None,
    as_json: flags.Json = False,
) -> None:
    """Play one game, and tell it."""
    if save and (before := sources.read_bytes(save, sources.LARGEST_COMPILED_FILE)):
        from scenarist.play.savefile import check_replaceable

        check_replaceable(save, before)
        output.say(f"This game will replace the one between bots in {save}.", errors=True)
    game = pipeline.load(target, flags.setup(option, variant, use, without), trace)
    match = Match(
        game,
        flags.seed_or_any(seed),
        engine.value,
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
        if save:
            from scenarist.play.saves import saved

            sources.write_whole(save, saved(match))
    reports.run(match, view, as_json)


app.command()(play)
app.command()(sheet)
app.command()(serve)


@app.command()
def replay(
    file: Annotated[Path, typer.Argument(help="A game that 'play' or 'run --save' wrote.")],
    view: flags.View = None,
    engine: flags.Engine = flags.EngineName.wasm,
    as_json: flags.Json = False,
) -> None:
    """Tell a saved game again."""
    from scenarist.play.saves import replayed

    data = sources.read_bytes(file, sources.LARGEST_COMPILED_FILE)
    if data is None:
        raise UsageError(f"There is no file '{file}'.")
    reports.run(replayed(file, data, sources.BUNDLED_FOLDERS, engine.value, view), view, as_json)


app.command()(simulate)
app.command()(tune)


@app.command()
def test(
    target: flags.Target,
    mutate: Annotated[bool, typer.Option("--mutate", help="Find the rules that no test needs.")] = False,
    only: Annotated[
        str, typer.Option(metavar="TEXT", help="Run the tests whose name or ids hold this.")
    ] = "",
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    engine: flags.Engine = flags.EngineName.wasm,
    as_json: flags.Json = False,
) -> None:
    """Run the target's own tests."""
    from scenarist.suite import run_tests

    with output.progress("Testing", 1) as advance:
        verdict = run_tests(
            target, flags.setup(option, variant, use, without), engine.value, mutate, only, advance
        )
    reports.tests(verdict, mutate, as_json)
    raise typer.Exit(bool(verdict.survivors) or not all(outcome.ok for outcome in verdict.tests))


@app.command()
def perft(
    target: flags.Target,
    depth: Annotated[int, typer.Option(min=1, max=200, help="The greatest length to count.")],
    option: flags.Options = None,
    variant: flags.Variants = None,
    use: flags.Modules = None,
    without: flags.Without = None,
    engine: flags.Engine = flags.EngineName.wasm,
    as_json: flags.Json = False,
) -> None:
    """Count the sequences of decisions and rolls of each length."""
    from scenarist.play.perft import perft as count

    with output.progress("Counting", 1) as advance:
        counts = count(
            pipeline.load(target, flags.setup(option, variant, use, without)), depth, engine.value, advance
        )
    if as_json:
        output.as_json({"counts": counts})
    else:
        output.table(
            [("length", "sequences"), *((n, f"{c:,}") for n, c in enumerate(counts, 1))], right=(0, 1)
        )
