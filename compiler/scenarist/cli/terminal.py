"""Plays a session in the terminal, or through a pipe."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from scenarist.cli import menus, output
from scenarist.cli.output import say
from scenarist.cli.rules import tell_rules
from scenarist.runtime.narration import DONE, Answer, result_in_words
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.table.prompts import Option, Prompt, same
from scenarist.table.savefile import SaveFile
from scenarist.table.session import Session
from scenarist.table.sights import folded

# Cursor home, erase the screen, erase the scrollback: erasing the screen may first push it there.
CLEAR = "\x1b[H\x1b[2J\x1b[3J"
_RECENT_LINES = 30
_MOST_MENU_LINES = 30
HELP = (
    ("NUMBER", "take that option"),
    ("1 3 5-7, done", "where several are chosen: tick those options; finish"),
    ("WORDS", "take the option of that name, or list those that have these words"),
    ("all", "list every option"),
    ("back", "go back one part of this move"),
    ("undo", "take back your last choice"),
    ("hint", "hear what the bot would do"),
    ("auto", "let the bot finish this phase for you"),
    ("board, mine", "show the board; show your sides and pieces"),
    ("log [N]", "show the last N lines of what you have seen"),
    ("rules [WORDS]", "show the set-up, rules and sequence of play, or all rules that have these words"),
    ("why ...", "which rules made a figure, or rule out a move; a bare 'why' says more"),
    ("save FILE", "keep the game in that file from now on"),
    ("quit", "stop; the game is saved"),
)


class _Quit(Exception):
    pass


class Terminal:
    def __init__(self, session: Session, is_live: bool) -> None:
        """`is_live` is false on a pipe, where nothing is cleared and nobody is waited for."""
        self._session, self._is_live = session, is_live
        self._keeps_secrets = len(session.people) > 1 and session.game.has_secrets is not False
        self._seat = session.waiting_for or session.people[0]
        self._is_seated = False
        # How much of each seat's log has been shown, and the board that is on the screen.
        self._told: dict[str, int] = {}
        self._remembered: list[tuple[str, list[str]]] = []
        self._board = ""
        self._parts: list[Answer] = []
        # How many parts there were before each that the player picked.
        self._picks: list[int] = []

    def play(self) -> None:
        """Until the game stops, the player quits or the input ends."""
        try:
            while seat := self._session.waiting_for:
                if self._take_seat(seat):
                    self._tell()
                    self._decide()
            self._tell()
            if self._session.result:
                say(result_in_words(self._session.game, self._session.result), style="bold")
        except _Quit:
            pass
        finally:
            if self._keeps_secrets and self._is_live and self._is_seated and self._session.waiting_for:
                self._clear()

    def _title(self, side: str) -> str:
        game = self._session.game
        return game.title_of(side)

    def _read(self, mark: str) -> str:
        try:
            if self._is_live:
                return input(output.text(mark).plain).strip()
            sys.stdout.flush()
            line = sys.stdin.readline() if sys.stdin else ""
        except EOFError:
            print()
            raise _Quit from None
        if not line:
            raise _Quit
        say(f"{mark}{line.strip()}")
        return line.strip()

    def _clear(self) -> None:
        if sys.platform == "win32":
            # Its consoles may print escapes as they are. This clears the scrollback too.
            os.system("cls")
        else:
            print(CLEAR, end="", flush=True)
        with suppress(ImportError):
            import readline

            readline.clear_history()

    def _take_seat(self, seat: str) -> bool:
        """False if the last player takes the turn back instead."""
        if self._keeps_secrets and (seat != self._seat or not self._is_seated):
            if self._is_seated:
                self._tell_news()
            if not self._is_live:
                say(f"\n--- {self._title(seat)} ---")
            elif self._is_seated and not self._leave_screen(seat):
                return False
            else:
                say(f"{self._title(seat)}: it is your turn. Everyone else, look away.", style="bold")
                self._wait("Press Enter when you are ready. ")
                self._clear()
            self._board = ""
        elif self._seat in self._told:
            # All hear the same, so the next player goes on from where the screen is.
            self._told[seat] = self._told[self._seat]
        self._seat, self._is_seated = seat, True
        return True

    def _leave_screen(self, seat: str) -> bool:
        undo = "" if self._session.undo_refusal(self._seat) else ", or type 'undo'"
        print()
        while self._wait(f"Next: {self._title(seat)}. Press Enter to hide your screen{undo}. ") == "undo":
            if refusal := self._session.undo_refusal(self._seat):
                say(refusal, style="yellow")
            else:
                return not self._undo()
        self._clear()
        self._is_seated = False
        return True

    def _wait(self, words: str) -> str:
        _discard_typing()
        if (line := self._read(words).casefold()) in ("quit", "q", "exit"):
            raise _Quit
        return line

    def _tell(self) -> None:
        board = self._session.view(self._seat).board
        if board and board != self._board:
            say(f"\n{board}")
        elif not board and any(facts for _, facts in self._session.everything(self._seat)):
            self._everything()
        # Without a display, what is remembered is among everything.
        remembered = self._session.remembered(self._seat) if board else []
        if board != self._board or remembered != self._remembered:
            _list_remembered(remembered)
        self._board, self._remembered = board, remembered
        self._tell_news()

    def _show_board(self) -> None:
        if self._board:
            say(self._board)
            _list_remembered(self._remembered)
        else:
            self._everything()

    def _tell_news(self) -> None:
        sight = self._session.sight(self._seat)
        news = sight.log[self._told.get(self._seat, sight.new_from) :]
        self._told[self._seat] = len(sight.log)
        if news:
            say("\n" + "\n".join(folded(news)), style="cyan")

    def _prompt(self) -> Prompt:
        """The next part that is worth asking. Each decision takes at least one line of input."""
        while True:
            prompt = self._session.prompt(self._seat, self._parts)
            assert prompt is not None
            if len(prompt.options) != 1 or (prompt.options[0].leads_to is not None and not self._picks):
                return prompt
            self._parts.append(prompt.options[0].answer)

    def _decide(self) -> None:
        """Until the game has changed."""
        self._parts, self._picks = [], []
        token, bare, shown = self._session.token(self._seat), None, None
        while self._session.token(self._seat) == token:
            prompt = self._prompt()
            if not prompt.options:
                self._session.choose(self._seat, self._parts)
                return
            if shown is None or prompt != bare:
                bare, shown = prompt, self._session.explain(self._seat, prompt)
                self._menu(shown)
            try:
                if self._obey(self._read("> "), shown):
                    return
            except UsageError as problem:
                say(problem, style="yellow")
            except ScenarioError as problem:
                say(problem.diagnostics[0].message, style="yellow")

    def _menu(self, prompt: Prompt, options: menus.Numbered | None = None) -> None:
        say(f"\n{menus.heading(prompt, self._title(prompt.side))}", style="bold")
        width = shutil.get_terminal_size().columns if self._is_live else 0
        lines = list(menus.lines(options or menus.numbered(prompt), width))
        if self._is_live and options is None and len(lines) > _MOST_MENU_LINES:
            more = f"  ... {len(prompt.options)} options in all: type a word to filter them, or 'all'."
            lines = [*lines[: _MOST_MENU_LINES - 2], more, lines[-1]]
        say("\n".join(menus.ticked(prompt) + lines))

    def _obey(self, line: str, prompt: Prompt) -> bool | None:
        """Gives True if the game has changed."""
        word, _, rest = line.partition(" ")
        options = menus.numbered(prompt)
        with_words = {"why": self._why, "rules": self._rules, "log": self._log, "save": self._save}
        alone: dict[str, Callable[[], bool | None]] = {
            **dict.fromkeys(("help", "?"), lambda: output.table(HELP, indent="  ")),
            **dict.fromkeys(("back", "b"), self._back),
            **dict.fromkeys(("quit", "q", "exit"), self._quit),
            "": lambda: self._menu(prompt),
            "all": lambda: self._menu(prompt, options),
            "board": self._show_board,
            "mine": self._mine,
            **{"undo": self._undo, "hint": self._hint, "auto": self._auto},
        }
        is_place = menus.is_a_place(options, line)
        if prompt.ticking and not is_place and (numbers := menus.numbers_in(line, len(options))):
            self._tick([options[number - 1][1] for number in numbers])
        elif prompt.ticking and line.casefold() == "done" and not menus.named(options, line):
            self._tick([Option(DONE, DONE)])
        elif re.fullmatch(r"[-+]?\d+", line) and not is_place:
            if len(line) > 9 or not 1 <= int(line) <= len(options):
                raise UsageError(f"Give a number from 1 to {len(options)}, or 'help'.")
            self._pick(options[int(line) - 1][1].answer)
        elif line.casefold() in alone:
            return alone[line.casefold()]()
        elif len(exact := menus.named(options, line)) == 1:
            self._pick(exact[0][1].answer)
        elif word.casefold() in with_words:
            with_words[word.casefold()](rest.strip())
        elif found := menus.filtered(options, line):
            self._menu(prompt, found)
        else:
            raise UsageError("No option has those words. Give a number, or try 'why not ...' or 'help'.")
        return None

    def _pick(self, answer: Answer) -> None:
        self._picks.append(len(self._parts))
        self._parts.append(answer)

    def _tick(self, options: list[Option]) -> None:
        """All of them, or if they do not go together, none."""
        parts = list(self._parts)
        for option in options:
            prompt = self._session.prompt(self._seat, parts)
            if not (prompt and prompt.ticking) or DONE in parts[len(self._parts) :]:
                raise UsageError(f"Nothing can follow '{parts[-1]}'.")
            if not any(same(option.answer, offered.answer) for offered in prompt.options):
                if option.answer == DONE:
                    raise UsageError("These are not enough yet. Tick more, or go 'back'.")
                raise UsageError(f"{option.label} cannot be added to those before it, so none was ticked.")
            parts.append(option.answer)
        for option in options:
            self._pick(option.answer)

    def _back(self) -> None:
        if not self._picks:
            raise UsageError("This is the first part of the move. 'undo' takes back your last one.")
        del self._parts[self._picks.pop() :]

    def _quit(self) -> None:
        raise _Quit

    def _undo(self) -> bool:
        # With nothing secret, those at one screen take back the last choice, whoever made it.
        seat = self._seat if self._keeps_secrets else self._session.last_chooser or self._seat
        self._session.undo(seat)
        for other, told in self._told.items():
            self._told[other] = min(told, len(self._session.sight(other).log))
        say("Taken back.", style="cyan")
        return True

    def _hint(self) -> None:
        bot, saying = self._session.bots[self._seat], self._session.hint(self._seat).chosen[-1].saying
        say(f"The {bot} bot would say: {saying}.", style="green")

    def _auto(self) -> bool:
        self._session.auto(self._seat)
        return True

    def _mine(self) -> None:
        _list(self._session.belongings(self._seat))

    def _everything(self) -> None:
        print()
        _list(self._session.everything(self._seat))

    def _log(self, count: str) -> None:
        if count and not re.fullmatch("[1-9][0-9]{0,8}|all", count):
            raise UsageError("Say 'log', 'log 100' or 'log all'.")
        log = folded(self._session.sight(self._seat).log)
        say("\n".join(log if count == "all" else log[-int(count or _RECENT_LINES) :]) or "Nothing yet.")

    def _why(self, question: str) -> None:
        for reason in self._session.why(self._seat, question, self._parts):
            say("\n".join(reason.lines()), style="green")

    def _rules(self, wanted: str) -> None:
        tell_rules(self._session.game.about.description, self._session.rules(self._seat), wanted)

    def _save(self, name: str) -> None:
        if name:
            path = Path(name.removesuffix("--force").strip().strip('"')).expanduser()
            self._session.save_as(SaveFile.new(path, name.endswith("--force")))
        else:
            self._session.save()
        file = None if self._session.unsaved else self._session.file
        say(f"Saved in {file.path}." if file else "Say 'save FILE'.")


def _list(things: list[tuple[str, list[str]]]) -> None:
    for name, facts in things:
        say(output.text(name, "bold"), f"  {'; '.join(facts)}".rstrip())


def _list_remembered(things: list[tuple[str, list[str]]]) -> None:
    if things:
        say("\nOut of sight, but remembered:", style="italic")
        _list([(f"  {name}", facts) for name, facts in things])


def _discard_typing() -> None:
    """An Enter too many must not show the next player's screen."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        with suppress(OSError, termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
