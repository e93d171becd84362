"""Does what a page says, as its reader would."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from examples import NOTE, ROOT, commands_in, missing_line

import scenarist
from scenarist import pipeline
from scenarist.cli import commands as cli
from scenarist.front import sources
from scenarist.linter.code import whole
from scenarist.tools.tester import suite

COMMANDS = {name: cli.app.get_command(None, name) for name in cli.COMMANDS}
GAMES_PLAYED = 10
DECISIONS = 500


def check_form(block):
    """Fails for a block that would be neither run nor plainly output, and for a wrong call."""
    assert NOTE.fullmatch(block.note), f"unknown comment '{block.note}'"
    if block.note.startswith("not run"):
        assert block.language not in ("scn", "python", "console"), "this can be run"
    else:
        assert block.language in ("scn", "yaml", "console", "sh", "python", "text"), "name its language"
    if block.language == "scn":
        assert block.shown or block.file, "this comment stands above no block"
    if block.language == "console":
        assert block.shown.startswith("$ "), "a session starts with a command"
    if block.language in ("sh", "console"):
        for command in commands_in(block):
            if arguments := _arguments(command):
                COMMANDS[arguments[0]].make_context(arguments[0], arguments[1:])
            else:
                is_ours = any((ROOT / word).is_file() for word in shlex.split(command.line)[:2])
                assert is_ours or block.note.startswith("not run"), f"nothing runs '{command.line}'"


def _arguments(command):
    program, *arguments = shlex.split(command.line, comments=True)
    return arguments if Path(program).name == "scenarist" else None


def is_alone(block):
    """Whether it is a game that needs nothing else on its page."""
    return block.language in ("scn", "yaml") and block.note in ("", "example")


def check_alone(block, folder):
    path = folder / f"example.{block.language}"
    path.write_text(whole(block.text) if block.language == "scn" else block.text, encoding="utf-8")
    # A fragment may declare what only the rest of a game would use.
    check_game(path, allowed=() if path.read_text(encoding="utf-8") == block.shown + "\n" else ("unused",))


def check_game(path, allowed=()):
    # A bot is checked by the command that seats it.
    if sources.is_bot(path):
        return
    found = [f"{d.line}: {d.code}: {d.message}" for d in scenarist.lint(path) if d.code not in allowed]
    assert not found, "\n".join(found)
    played = scenarist.simulate(path, GAMES_PLAYED, seed=1, max_decisions=DECISIONS)
    assert not played.faults, played.diagnostics
    if pipeline.test_plan(path)[0]:
        failed = [
            f"{test.name}: {test.failure.message}" for test in suite.run_tests(path).tests if not test.ok
        ]
        assert not failed, "\n".join(failed)


def follow(blocks, folder, full):
    """Writes the page's files and runs its commands, in order. Then checks the games that it has built."""
    for block in blocks:
        if block.file:
            _write(block, folder / block.file)
        elif block.note.startswith("not run"):
            continue
        elif block.language == "python":
            exec(block.shown, {})
        elif block.language in ("console", "sh") and (full or not block.is_slow):
            for command in filter(_arguments, commands_in(block)):
                _run(command, block, folder)
    for path in sorted({folder / block.file for block in blocks if block.file}):
        if path.name.endswith(".test.scn"):
            assert Path(sources.tested_by(path)).is_file()
        else:
            check_game(path)


def _write(block, path):
    if block.verb == "file":
        text = block.text
    elif block.verb == "add to":
        text = f"{path.read_text(encoding='utf-8')}\n{block.text}"
    else:
        text = path.read_text(encoding="utf-8")
        assert text.count(block.hidden) == 1, f"line {block.line}: {path.name} lacks the text to change"
        text = text.replace(block.hidden, block.shown)
    path.write_text(text, encoding="utf-8")


def _run(command, block, folder):
    arguments = _arguments(command)
    environment = {**os.environ, "SCENARIST_SAVES": str(folder / "saves"), "COLUMNS": "100"}
    with subprocess.Popen(
        [sys.executable, "-u", "-m", "scenarist", *arguments],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            if arguments[0] == "serve":
                assert any("http://127.0.0.1:" in line for line in process.stdout), f"{command.line}: no link"
                return
            printed, _ = process.communicate(command.typed, timeout=1200)
        finally:
            process.kill()
    told = f"line {block.line}: {command.line}\n{printed}"
    missing = missing_line(command.output, printed, "figures vary" in block.note)
    assert missing is None, f"'{missing}' was not printed. {told}"
    shows_failure = any(line.startswith(("error[", "No test needs")) for line in command.output)
    assert process.returncode == int(shows_failure), told
