"""One served game: who may sit at it, and the answer to each thing that a page asks."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from scenarist.runtime.narration import Answer
from scenarist.support.diagnostics import Diagnostic
from scenarist.table.session import Refused, Session
from scenarist.table.sights import Review, story
from scenarist.web import replies
from scenarist.web.offers import Offers
from scenarist.web.replies import Json

# The seat of one who watches bots play, and sees everything.
SPECTATOR = None
Seat = str | None
_THINKING = "Wait until the bot has chosen."


class Table:
    """Not safe for several threads at once, but for `seat_with`. It can be asked in `session.meanwhile`."""

    def __init__(self, session: Session, keys: Mapping[Seat, str] | None = None) -> None:
        self.keys = dict(keys or {})
        self.seat_all(session)

    def seat_all(self, session: Session, notice: str = "") -> None:
        """Seats that were at the table before keep their links."""
        self.session, self._notice = session, notice
        self._problems: Sequence[Diagnostic] = ()
        seats: list[Seat] = [*session.people] or [SPECTATOR]
        self.keys = {seat: self.keys.get(seat) or secrets.token_urlsafe(18) for seat in seats}
        self._forget()

    def show_problems(self, problems: Sequence[Diagnostic]) -> None:
        self._problems, self._notice = problems, ""
        self._forget()

    def _forget(self) -> None:
        self._moment = self.session.thinking, self.session.decisions
        self._states: dict[Seat, Json] = {}
        self._scenes: dict[Seat, replies.Drawn] = {}
        self._reviews: dict[Seat, Review] = {}

    def seat_with(self, key: str) -> Seat:
        """Raises KeyError for a key that is nobody's."""
        for seat, own in self.keys.items():
            if secrets.compare_digest(own.encode(), key.encode(errors="replace")):
                return seat
        raise KeyError(key)

    def _drawn(self, seat: Seat) -> replies.Drawn:
        if seat not in self._scenes:
            self._scenes[seat] = self.session.inspect(seat, replies.drawn)
        return self._scenes[seat]

    def state(self, seat: Seat) -> Json:
        """Its `version` is a hash of the rest, so it moves only when this seat has something new to see."""
        if self._moment != (self.session.thinking, self.session.decisions):
            self._forget()
        if seat not in self._states:
            session = self.session
            state = replies.position(session.game, session.sight(seat), self._drawn(seat))
            stopped = filter(None, (session.fault, session.unsaved))
            state["problems"] += [replies.problem(found) for found in (*self._problems, *stopped)]
            state |= {"notice": self._notice, "is_over": self._is_over, "is_thinking": bool(session.thinking)}
            if seat is not None:
                is_asked = session.waiting_for == seat and not session.thinking
                state["token"] = session.token(seat)
                state["prompt"] = self._offers(seat).opening() if is_asked else None
                state["undo_refusal"] = self._undo_refusal(seat)
            state["version"] = hashlib.sha256(json.dumps(state).encode()).hexdigest()[:20]
            self._states[seat] = state
        return self._states[seat]

    def _offers(self, seat: str) -> Offers:
        return Offers(self.session, seat, self._drawn(seat)[0])

    @property
    def _is_over(self) -> bool:
        return self.session.waiting_for is None and not self.session.thinking

    def _player(self, seat: Seat, token: str) -> str:
        if seat is None:
            raise Refused("A spectator does not play.")
        if self.session.thinking:
            raise Refused(_THINKING)
        if token != self.session.token(seat):
            raise Refused("The game has moved on since then.")
        return seat

    @contextmanager
    def _translating(self, seat: Seat, parts: Sequence[Answer]) -> Iterator[list[Answer]]:
        """Gives the parts in the game's own names, and keeps those out of a refusal."""
        meant = replies.meant(self._drawn(seat)[0], parts)
        try:
            yield meant
        except Refused as refusal:
            sent = {f"'{own}'": f"'{part}'" for own, part in zip(meant, parts, strict=True)}
            raise Refused(re.sub("'[^']*'", lambda name: sent.get(name[0], name[0]), str(refusal))) from None

    def options(self, seat: Seat, token: str, parts: Sequence[Answer], along: Sequence[Answer] = ()) -> Json:
        offers = self._offers(self._player(seat, token))
        with self._translating(seat, [*parts, *along]) as meant:
            return offers.following(meant[: len(parts)], meant[len(parts) :])

    def hint(self, seat: Seat, token: str) -> Json:
        return replies.prompt(self._drawn(seat)[0], self.session.hint(self._player(seat, token)))

    def why(self, seat: Seat, token: str, question: str) -> Json:
        reasons = self.session.why(
            seat if seat and self.session.thinking else self._player(seat, token), question
        )
        return {"lines": [line for reason in reasons for line in reason.lines()]}

    def choose(self, seat: Seat, token: str, parts: Sequence[Answer], along: Sequence[Answer] = ()) -> Json:
        """The pieces that go `along` take the same action. The reply names those that could not as `left`."""
        player = self._player(seat, token)
        with self._translating(seat, [*parts, *along]) as meant:
            whole = self._offers(player).completed(meant[: len(parts)])
            left = self.session.choose_together(player, whole, meant[len(parts) :])
        state = self._changed(seat)
        aliases = self._drawn(seat)[0].aliases
        return state | {"left": [aliases.get(str(piece), piece) for piece in left]} if left else state

    def undo(self, seat: Seat, token: str) -> Json:
        player = self._player(seat, token)
        if refusal := self._undo_refusal(player):
            raise Refused(refusal)
        self.session.undo(player)
        return self._changed(seat)

    def _undo_refusal(self, seat: str) -> str | None:
        """A finished game shows its secrets, so only one who plays alone may go back into it."""
        if self.session.thinking:
            return _THINKING
        is_settled = self._is_over and len(self.session.people) > 1
        return "The game is over." if is_settled else self.session.undo_refusal(seat)

    def auto(self, seat: Seat, token: str) -> Json:
        self.session.auto(self._player(seat, token))
        return self._changed(seat)

    def _changed(self, seat: Seat) -> Json:
        self._forget()
        return self.state(seat)

    def log(self, seat: Seat, end: int, sees_all: bool) -> Json:
        if sees_all and not self._is_over:
            raise Refused("Secrets are shown once the game is over.")
        sight = self.session.sight(SPECTATOR if sees_all else seat)
        return replies.log(story(self.session.game, sight)[0], end)

    def review(self, seat: Seat, step: int, sees_all: bool, is_decision: bool = False) -> Json:
        """A step beyond the last is the last. With `is_decision`, `step` is a count of decisions."""
        session = self.session
        if not self._is_over:
            raise Refused("A game can be stepped through once it is over.")
        viewer = SPECTATOR if sees_all else seat
        if viewer not in self._reviews:
            self._reviews[viewer] = session.review(viewer)
        review = self._reviews[viewer]
        step = review.step_at(step) if is_decision else max(0, min(step, len(review) - 1))
        shown = replies.position(session.game, review.sight(step), review.inspect(step, replies.drawn))
        return shown | {"step": step, "steps": len(review), "decision": review.decisions_at(step)}
