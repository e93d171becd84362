"""A served game's links, kept for `--resume` in a private folder, since saves get passed around."""

from __future__ import annotations

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_dir

from scenarist.runtime.compiled.game import Game
from scenarist.support import atomic
from scenarist.web.table import Seat


@dataclass(frozen=True)
class Links:
    host: str
    port: int
    keys: dict[Seat, str]


def folder() -> Path:
    return Path(os.environ.get("SCENARIST_LINKS") or Path(user_state_dir("scenarist"), "links"))


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def _file(game: Game, seed: int, save: Path) -> Path:
    """Another game that comes to be saved under this name does not inherit the links."""
    return folder() / f"{_digest(game.fingerprint, seed)}-{_digest(os.path.realpath(save))}.json"


def remember(game: Game, seed: int, save: Path, links: Links) -> None:
    """Raises OSError."""
    folder().mkdir(0o700, parents=True, exist_ok=True)
    record = {"save": os.path.realpath(save), "host": links.host, "port": links.port}
    with atomic.replacing(_file(game, seed, save), 0o600) as file:
        file.write(json.dumps(record | {"keys": list(links.keys.items())}).encode())


def recall(game: Game, seed: int, save: Path) -> Links | None:
    """A save that has been moved keeps its links. A copy is another game, and gets its own."""
    own = _file(game, seed, save)
    if found := _read(own):
        return found[1]
    others = filter(None, map(_read, own.parent.glob(f"{own.name.partition('-')[0]}-*.json")))
    moved = [links for was, links in others if not os.path.exists(was)]
    return moved[0] if len(moved) == 1 else None


def _read(file: Path) -> tuple[str, Links] | None:
    with suppress(OSError, ValueError, TypeError):
        match json.loads(file.read_bytes()):
            case {"save": str(save), "host": str(host), "port": int(port), "keys": list(pairs)}:
                keys = dict(pairs)
                if host and 0 < port < 2**16 and all(re.fullmatch(r"[\w-]{24}", k) for k in keys.values()):
                    return save, Links(host, port, keys)
    return None
