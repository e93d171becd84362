"""Puts the file together. The game's words go in only packed, but for its title, so none can be markup."""

import base64
import gzip
import hashlib
import html
import io
import json
import zipfile
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import wasmtime

from scenarist.bots.seats import Bot
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.guard import runnable
from scenarist.runtime.compiled.verify import text_for_file
from scenarist.runtime.engines.wat import module_text
from scenarist.support.nesting import with_room
from scenarist.table.saves import LONGEST_NOTE
from scenarist.web.export import pyodide

# All that `host` may import. A contract of import-linter holds it to these.
_PACKAGES = ("support", "language", "runtime", "bots", "matches", "table", "web")
_HERE = files("scenarist.web.export")


def page(
    game: Game, people: list[str], bots: Mapping[str, Bot], seed: int | None, runtime: pyodide.Files
) -> str:
    """The page offers these `people` at first, and a bot for any seat. With no seed, each game gets one."""
    game_json = text_for_file(game)
    settings = {"bots": [f"{seat}={bot}" for seat, bot in bots.items()], "seed": seed}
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
    code = with_room(lambda: module_text(*runnable(game, 0), memory_size=None))
    table = {part.name: part.read_text("utf-8") for part in (files("scenarist.web") / "page").iterdir()}
    parts = {
        "about": json.dumps(about).encode(),
        "table": json.dumps(table | {"server.js": _shell("server.js")}, sort_keys=True).encode(),
        "worker": _shell("worker.js").encode(),
        "licences": (_HERE / "licences.txt").read_bytes(),
        "settings": json.dumps(settings).encode(),
        "game.json": game_json.encode(),
        "game.wasm": bytes(wasmtime.wat2wasm(code)),
        "library": _library(runtime["python_stdlib.zip"]),
        **{name: data for name, data in runtime.items() if name != "python_stdlib.zip"},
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


def _library(standard: bytes) -> bytes:
    """Python's modules and ours: a line that gives each file's name and size, and then their contents.

    From a zip file, Python would compile every module twice.
    """
    with zipfile.ZipFile(io.BytesIO(standard)) as archive:
        found = {one.filename: archive.read(one) for one in archive.infolist() if not one.is_dir()}
    root = Path(__file__).parents[2]
    for path in sorted(
        [root / "__init__.py", *(path for name in _PACKAGES for path in (root / name).rglob("*"))]
    ):
        if path.suffix in (".py", ".json"):
            found[path.relative_to(root.parent).as_posix()] = path.read_bytes()
    sizes = json.dumps([(name, len(data)) for name, data in found.items()])
    return b"".join([sizes.encode(), b"\n", *found.values()])
