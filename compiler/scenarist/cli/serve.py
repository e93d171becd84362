"""The `serve` command."""

import asyncio
import json
import sys
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated

from scenarist import pipeline
from scenarist.bots.seats import Bot, bots_for, seat_and_bot
from scenarist.cli import flags, output
from scenarist.cli.parameters import Argument, Option
from scenarist.cli.play import parting_words, tell_host
from scenarist.cli.seating import noted
from scenarist.front.link.setup import Setup
from scenarist.matches.match import require_playable, seed_or_any
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, UsageError
from scenarist.support.paths import command_line
from scenarist.table.savefile import SaveFile, keep
from scenarist.table.session import Session
from scenarist.web import links, server
from scenarist.web.app import Site
from scenarist.web.guard import is_every_address
from scenarist.web.table import Table
from scenarist.web.watching import Carrier, Sources

_SECONDS_BETWEEN_LOOKS = 0.4


def serve(
    setup: flags.SetUp,
    target: Annotated[str | None, Argument(help="A game's file, or a bundled name.")] = None,
    port: Annotated[
        int | None, Option(within=(0, 65535), help="The port; by default a free one, or as before.")
    ] = None,
    host: Annotated[str | None, Option(help="Where to listen; 0.0.0.0 lets other machines in.")] = None,
    new_links: Annotated[bool, Option("--new-links", help="With --resume: end the old links.")] = False,
    watch: Annotated[bool, Option("--watch", help="Reload the game when a source is saved.")] = False,
    save: Annotated[Path | None, Option(metavar="FILE", help="Save here after every choice.")] = None,
    resume: flags.Resume = None,
    bots: flags.Bots = (),
    seed: flags.Seed = None,
    engine: flags.Engine = "wasm",
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:

    if (target is None) == (resume is None):
        raise UsageError("Name a game to start, or a saved one with --resume, but not both.")
    if resume and (setup != Setup() or seed is not None):
        raise UsageError("A saved game is set up already, so it takes no options, variants or seed.")
    if watch and resume:
        raise UsageError("A saved game keeps the rules that it began with, so --watch takes no --resume.")
    if host == "":
        raise UsageError("--host needs an address, such as 0.0.0.0.")
    file = SaveFile.chosen(save, resume, force)
    setup = pipeline.seating(setup, bots)
    watched = Sources(target, setup) if watch and target else None
    saved = pipeline.saved_game(resume) if resume else None
    before = links.recall(saved.game, saved.record["seed"], saved.path) if saved else None
    where = host or (before.host if before else "127.0.0.1")
    is_as_before = port is None and before is not None and not new_links
    with server.listen(
        where, before.port if before and is_as_before else port or 0, is_as_before
    ) as listener:
        if saved:
            session = Session.resume(saved, engine, file, bots=bots, bots_wait=True)
        else:
            game = noted(watched.compiled() if watched else pipeline.load(target or "", setup))
            require_playable(game)
            session = Session.start(game, *_players(game, bots), seed_or_any(seed), engine, bots_wait=True)
            keep(session, file)
        site = Site(Table(session, before.keys if before and not new_links else None), where)
        keep_links = partial(_keep_links, site.table, where, listener.getsockname()[1])
        keep_links()
        announce = partial(_announce, site.table, server.address(where, listener), as_json)
        announce()
        to_whom = " to other machines too," * is_every_address(where)
        output.say(f"{session.game.title} is being served{to_whom} until Ctrl-C.", errors=True)
        if saved:
            is_same = before == links.Links(where, listener.getsockname()[1], site.table.keys)
            output.say(
                f"The links are {'the same as before' if is_same else 'not all as before'}.", errors=True
            )
        _say_where(session)
        carrier = Carrier(lambda new, past: Session.retraced(new, *_players(new, bots), past, engine))
        try:
            server.run(
                site,
                listener,
                partial(_watch, site, watched, carrier, announce, keep_links) if watched else None,
            )
        finally:
            output.say(parting_words(site.table.session, "serve"), errors=True)


def _players(game: Game, bots: flags.Bots) -> tuple[list[str], dict[str, Bot]]:
    taken = {seat_and_bot(words)[0] for words in bots}
    return [seat for seat in game.seats if not taken & {seat, ""}], bots_for(game, bots)


def _say_where(session: Session) -> None:
    assert session.file is not None
    again = f"scenarist serve --resume {command_line(session.file.path)}"
    state = session.unsaved.message if session.unsaved else "Every choice is saved."
    output.say(f"{state} To go on later: {again}", errors=True)


def _keep_links(table: Table, host: str, port: int) -> None:
    """Now, and whenever the game has to move to another file."""

    def moved(news: str) -> None:
        tell_host(news)
        _keep_links(table, host, port)

    session = table.session
    assert session.file is not None
    session.tell_host = moved
    try:
        links.remember(session.game, session.seed, session.file.path, links.Links(host, port, table.keys))
    except OSError as problem:
        output.say(
            f"The links cannot be kept in {links.folder()} ({problem.strerror}), so --resume will make "
            "new ones. SCENARIST_LINKS names another folder.",
            errors=True,
        )


def _announce(table: Table, address: str, as_json: bool) -> None:
    given = {seat or "spectator": f"{address}/seat/{key}/" for seat, key in table.keys.items()}
    if as_json:
        print(json.dumps({"links": given}))
    else:
        output.table([f"{seat}:", link] for seat, link in given.items())
    sys.stdout.flush()


async def _watch(
    site: Site,
    watched: Sources,
    carrier: Carrier,
    announce: Callable[[], None],
    keep_links: Callable[[], None],
) -> None:
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        if await asyncio.to_thread(watched.have_changed):
            seats = list(site.table.keys)
            await site.work(partial(_reload, site.table, watched, carrier), changes=True, is_alone=True)
            await site.work(keep_links)
            if seats != list(site.table.keys):
                announce()


def _reload(table: Table, watched: Sources, carrier: Carrier) -> None:
    try:
        session, kept = carrier.carried_over(table.session, watched.compiled())
    except ScenarioError as problem:
        problems = problem.diagnostics
    except UsageError as problem:
        problems = (Diagnostic("usage", str(problem), Place(table.session.game.title), "Change it back."),)
    else:
        notice = f"The game was reloaded at {datetime.now():%H:%M:%S}, and {kept}."
        output.say(notice, errors=True)
        if session.file is not table.session.file:
            _say_where(session)
        table.seat_all(session, notice)
        return
    output.failure(problems, as_json=False)
    output.say("The game goes on under the rules as they were.", errors=True)
    table.show_problems(problems)
