"""What runs in an exported page's worker, in place of the server. Only text goes in and out."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from scenarist.bots.seats import bots_for
from scenarist.matches.match import seed_or_any
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.table.saves import Saved
from scenarist.table.session import Session
from scenarist.web import requests
from scenarist.web.replies import Json
from scenarist.web.table import Seat, Table

# Bots that answer sooner are not shown thinking, and those that take longer are shown afresh this often.
_PATIENCE_SECONDS = 1


class Host:
    """`tell(kind, text)` passes news to the page at once, even while a call goes on."""

    def __init__(self, game_json: str, settings: str, tell: Callable[[str, str], None], engine: str) -> None:
        self._game_json, self._settings, self._tell = game_json.strip(), json.loads(settings), tell
        # The functions come last and are most of the text, but only a save needs them.
        tables, _, code = self._game_json.removesuffix("}").rpartition(',"functions":')
        game = Game.from_data(json.loads(tables + "}") | {"functions": []}, {})
        self._game, self._engine = replace(game, code=code), engine

    def call(self, method: str, arguments: str) -> str:
        """The reply has a `value` or a `refusal`."""
        try:
            return json.dumps({"value": getattr(self, method)(*json.loads(arguments))})
        except (UsageError, ScenarioError) as problem:
            return json.dumps(requests.refusal(problem))

    def start(self, people: list[str]) -> Json:
        bots, seed = bots_for(self._game, self._settings["bots"]), seed_or_any(self._settings["seed"])
        self._table = Table(Session.start(self._game, people, bots, seed, self._engine))
        return self._keep()

    def resume(self, kept: str) -> Json:
        saved = Saved(Path("this browser"), self._game, json.loads(kept))
        session = Session.resume(saved, self._engine, bots_wait=True)
        # A save names no bot for a person's seat, which needs one for hints.
        session.bots = bots_for(self._game, self._settings["bots"])
        session.go_on()
        self._table = Table(session)
        return self._standing()

    def request(self, seat: Seat, name: str, query: dict[str, str], body: str | None) -> Json:
        self._table.session.meanwhile = self._showing_progress(seat)
        reply = requests.answer(self._table, seat, name, query, None if body is None else body.encode())
        return {"reply": reply, "standing": self._keep() if requests.changes(name) else None}

    def save(self, note: str) -> str:
        self._table.session.note = note.encode(errors="replace").decode().strip()
        return self._table.session.saved(self._game_json)

    def _showing_progress(self, seat: Seat) -> Callable[[], bool]:
        shown = time.monotonic()

        def meanwhile() -> bool:
            nonlocal shown
            if time.monotonic() - shown >= _PATIENCE_SECONDS:
                self._keep()
                self._tell("progress", json.dumps({"seat": seat, "state": self._table.state(seat)}))
                shown = time.monotonic()
            return False

        return meanwhile

    def _keep(self) -> Json:
        """The page has the compiled game already, so what it keeps is a save without one."""
        self._tell("keep", self._table.session.saved(game_json="null"))
        return self._standing()

    def _standing(self) -> Json:
        session = self._table.session
        return {"people": session.people, "waiting_for": session.waiting_for}
