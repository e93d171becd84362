"""A seat's options at one moment, arranged for few clicks. Parts are in the game's own names."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from scenarist.runtime.narration import Answer
from scenarist.table import twins
from scenarist.table.prompts import Prompt, same
from scenarist.table.scene.model import Scene
from scenarist.table.session import Refused, Session
from scenarist.web import replies
from scenarist.web.replies import Json

# An action with no more answers than this is listed as those answers, while the list stays short.
_MOST_UNFOLDED, _LONGEST_LIST = 6, 10
# So many options of a list may each have the few ways to finish it listed beneath it, as its `ends`.
_MOST_ROWS, _MOST_ENDS = 8, 6


def _lines(ways: list[list[Json]]) -> int:
    return len({tuple(option["kind"] for option in way) for way in ways})


def _parts(asked: Prompt) -> list[Answer]:
    return [part.answer for part in asked.chosen]


class Offers:
    def __init__(self, session: Session, seat: str, scene: Scene) -> None:
        self._session, self._seat, self._scene = session, seat, scene

    def _prompt(self, parts: Sequence[Answer]) -> Prompt:
        asked = self._session.prompt(self._seat, parts)
        if asked is None:
            raise Refused("It is not your turn.")
        return asked

    def opening(self) -> Json:
        """Each action comes with the things that can begin it, so that a click on a piece is enough."""
        asked = self._prompt([])
        opening = self._told(asked)
        room = _LONGEST_LIST - len(asked.options)
        for option in [] if asked.ticking else opening["options"]:
            if option["saying"]:
                continue
            following = self._prompt([option["answer"]])
            starts = replies.prompt(self._scene, following, pictures=False)["options"]
            option["starts"] = [start for start in starts if start["things"]]
            most = min(_MOST_UNFOLDED, room + 1)
            if ways := self._unfolded(following, most) or self._in_rows(following, most):
                option["unfolded"] = ways
                room -= _lines(ways) - 1
        opening["also"] = self._also(asked, opening["options"])
        opening["is_idle"] = self._is_idle(asked, opening["options"])
        return opening

    def _also(self, asked: Prompt, actions: list[Json]) -> Json | None:
        """The ways for other pieces to follow the last that was sent somewhere, if they are few."""
        name, last = self._session.last_answer(self._seat) or ("", ())
        places = {place.id.partition(":")[2] for place in self._scene.places}
        if name != asked.name or len(last) < 3 or last[2] not in places:
            return None
        starts = [
            one for action in actions if action["answer"] == last[0] for one in action.get("starts", [])
        ]
        pieces = replies.meant(self._scene, [start["answer"] for start in starts if start["stack"]])
        found: dict[str, Prompt] = {}
        for piece in pieces:
            if (kind := self._kinds.get(str(piece), str(piece))) not in found:
                with suppress(Refused):
                    found[kind] = self._prompt([last[0], piece, last[2]])
        if not 0 < len(found) <= _MOST_UNFOLDED:
            return None
        ways = []
        for later in found.values():
            *begun, goal = later.chosen
            ending = None if goal.leads_to else self._ending(_parts(later))
            alone = replace(later, chosen=begun, options=[goal], ticking=None)
            told = self._with_ends(alone, {goal.answer: ending} if ending else {}, is_brief=True)
            ways += [[*told["chosen"], *told["options"]]] * bool(ending or goal.leads_to)
        return {"title": f"Also to {goal.label}", "ways": ways} if ways else None

    def _unfolded(self, asked: Prompt, most: int) -> list[list[Json]]:
        """For each answer, the one or two options that finish it; none if they would take more lines."""
        if asked.ticking or len({option.label for option in asked.options}) > most:
            return []
        nexts: dict[Answer, Prompt] = {}
        sayings = {option.leads_to for option in asked.options if option.leads_to}
        for option in asked.options:
            if not option.leads_to:
                following = self._prompt([*_parts(asked), option.answer])
                sayings |= {last.leads_to or "" for last in following.options}
                if following.ticking or "" in sayings or len(sayings) > most:
                    return []
                nexts[option.answer] = following
        ways: list[list[Json]] = []
        for first in self._told(asked)["options"]:
            after = nexts.get(replies.meant(self._scene, [first["answer"]])[0])
            ways += [[first, last] for last in self._told(after)["options"]] if after else [[first]]
        return ways if _lines(ways) <= most else []

    def _in_rows(self, asked: Prompt, most: int) -> list[list[Json]]:
        """The same with a line for each first option, if each is whole or has its ends."""
        if asked.ticking or len({option.label for option in asked.options}) > most:
            return []
        endings = {}
        for option in (one for one in asked.options if not one.leads_to):
            if (ending := self._ending([*_parts(asked), option.answer])) is None:
                return []
            endings[option.answer] = ending
        ways = [[first] for first in self._with_ends(asked, endings)["options"]]
        return ways if _lines(ways) <= most else []

    def _ending(self, parts: Sequence[Answer], along: Sequence[Answer] = ()) -> Prompt | None:
        """The next question that leaves a choice, if it is the last, and has few options."""
        asked = self._shared(parts, along)
        if asked.ticking or not 0 < len(asked.options) <= _MOST_ENDS:
            return None
        if all(option.leads_to for option in asked.options):
            return asked
        return None if asked.options[1:] else self._ending([*parts, asked.options[0].answer], along)

    def _with_ends(self, asked: Prompt, endings: dict[Answer, Prompt], is_brief: bool = False) -> Json:
        told = self._told(asked, is_brief or bool(endings))
        for option in told["options"]:
            if ending := endings.get(replies.meant(self._scene, [option["answer"]])[0]):
                last = self._told(ending, is_brief=True)
                between = last["chosen"][len(asked.chosen) + 1 :]
                option |= {
                    "price": None,
                    "question": last["question"],
                    "ends": [[*between, end] for end in last["options"]],
                }
        return told

    def _is_idle(self, asked: Prompt, options: list[Json]) -> bool:
        """Whether it only asks which of some twins. The page then answers at once, which tells the other
        people that they are twins, so they must know that already.
        """
        if asked.is_window or asked.ticking or len(options) < 2 or any(option["kind"] for option in options):
            return False
        session = self._session
        known = (twins.kinds(session.game, session.view(seat).fields) for seat in session.people)
        return all(str(option.answer) in kinds for kinds in known for option in asked.options)

    def following(self, parts: Sequence[Answer], along: Sequence[Answer]) -> Json:
        asked = self._shared(parts, along)
        unfinished = [option.answer for option in asked.options if not option.leads_to]
        if asked.ticking or len(unfinished) > _MOST_ROWS:
            return self._told(asked)
        endings = {answer: self._ending([*parts, answer], along) for answer in unfinished}
        return self._with_ends(asked, {answer: ending for answer, ending in endings.items() if ending})

    def _shared(self, parts: Sequence[Answer], along: Sequence[Answer]) -> Prompt:
        """Only what the pieces that go along could do too."""
        asked = self._prompt(parts)
        for other in along:
            theirs = self._prompt([*parts[:1], other, *parts[2:]]).options
            shared = [own for own in asked.options if any(same(own.answer, one.answer) for one in theirs)]
            asked = replace(asked, options=shared)
        return asked

    def completed(self, parts: Sequence[Answer]) -> list[Answer]:
        """With the later parts that leave no choice."""
        whole = list(parts)
        while whole and len(options := self._prompt(whole).options) == 1:
            whole.append(options[0].answer)
        return whole

    def _told(self, asked: Prompt, is_brief: bool = False) -> Json:
        told = self._session.explain(self._seat, asked)
        if is_brief or len(told.options) > _MOST_UNFOLDED:
            # The board has these notes too.
            brief = [replace(one, about=None) if one.is_on_board else one for one in told.options]
            told = replace(told, options=brief)
        return self._merged(replies.prompt(self._scene, told))

    def _merged(self, prompt: Json) -> Json:
        """Options of one `kind` are the same in all but the piece's number."""
        options, first = prompt["options"], dict[str, int]()
        readings = [repr([option[key] for key in ("label", "leads_to", "picture")]) for option in options]
        pieces = replies.meant(self._scene, [option["answer"] for option in options])
        has_repeats = len(set(readings)) < len(readings)
        for number, (option, reading, piece) in enumerate(zip(options, readings, pieces, strict=True)):
            kind = self._kinds.get(str(piece)) if has_repeats else None
            option["kind"] = first.setdefault(reading + (kind or repr(piece)), number)
        return prompt

    @cached_property
    def _kinds(self) -> dict[str, str]:
        return twins.kinds(self._session.game, self._scene.fields)
