"""Puts the file together. The game's words go in only packed, but for its title, so none can be markup."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Mapping
from importlib.resources import files

from scenarist.bots.seats import Bot
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.guard import runnable
from scenarist.runtime.engines.encoder import encoded
from scenarist.support.nesting import with_room
from scenarist.table.saves import LONGEST_NOTE, bot_name, game_text
from scenarist.web.export import pyodide
from scenarist.web.export.library import library

_HERE = files("scenarist.web.export")


def page(
    game: Game, people: list[str], bots: Mapping[str, Bot], seed: int | None, runtime: pyodide.Files
) -> str:
    """The page offers these `people` at first, and a bot for any seat. With no seed, each game gets one."""
    game_json = game_text(game)
    settings = {"bots": [f"{seat}={bot_name(game, bot)}" for seat, bot in bots.items()], "seed": seed}
    about = {
        "title": game.title,
        "description": game.about.description,
        "seats": [
            {"name": seat, "title": game.title_of(seat), "is_person": seat in people} for seat in game.seats
        ],
        "has_secrets": game.has_secrets is not False,
        "longest_note": LONGEST_NOTE,
        "abi": pyodide.ABI,
        # Browsers keep one store for all files, and a game can go on only under the rules that it began with.
        "key": "scenarist " + hashlib.sha256((game_json + json.dumps(settings)).encode()).hexdigest()[:24],
    }
    code = with_room(lambda: encoded(*runnable(game, 0), memory_size=None))
    served = (files("scenarist.web") / "page").iterdir()
    table = {part.name: part.read_text("utf-8") for part in served if not part.name.startswith(".")}
    parts = {
        "about": json.dumps(about).encode(),
        "table": json.dumps(table | {"server.js": _shell("server.js")}, sort_keys=True).encode(),
        "worker": _shell("worker.js").encode(),
        "licences": (_HERE / "licences.txt").read_bytes(),
        "settings": json.dumps(settings).encode(),
        "game.json": game_json.encode(),
        "game.wasm": code,
        "library": library(runtime),
        **{name: data for name, data in runtime.items() if name != pyodide.STANDARD_LIBRARY},
    }
    script, style = _shell("shell.js"), _shell("shell.css")
    return _shell("index.html").format(
        policy=f"default-src 'none'; script-src {_source(script)} blob: 'wasm-unsafe-eval'; "
        f"style-src {_source(style)} blob:; img-src data:; base-uri 'none'; form-action 'none'",
        title=html.escape(game.title),
        icon=base64.b64encode(table["icon.svg"].encode()).decode(),
        style=style,
        script=script,
        parts="\n".join(_packed(name, data) for name, data in parts.items()),
    )


def _shell(name: str) -> str:
    return (_HERE / "shell" / name).read_text("utf-8")


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _packed(name: str, data: bytes) -> str:
    text = base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()
    return f'<script type="application/octet-stream" data-part="{name}">{text}</script>'
