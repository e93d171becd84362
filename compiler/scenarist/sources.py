"""Finds and reads source files. Everything that the compiler takes from disk comes through here."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TextIO

from scenarist.cache import cached
from scenarist.diagnostics import Diagnostic, Place, ScenarioError, SourceFile, UsageError, suggest
from scenarist.syntax.encoding import decoded
from scenarist.syntax.layout import logical_lines
from scenarist.syntax.parser import Parsed, parse_file

LARGEST_FILE = 4_000_000
LARGEST_COMPILED_FILE = 100_000_000
GAMES = Path(str(files("scenarist.scenarios"))).resolve()
_DSL = Path(str(files("scenarist.dsl"))).resolve()
BUNDLED_FOLDERS = {"scenarios": str(GAMES), "dsl": str(_DSL)}


def unreadable(path: Path, message: str, hint: str, line: int = 1) -> ScenarioError:
    return ScenarioError(Diagnostic("file", message, Place(str(path), line), hint))


def read_bytes(path: Path, largest: int = LARGEST_FILE) -> bytes | None:
    """The file's content, or None if there is no such file."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            data = file.read(largest + 1)
    except ValueError:
        return None
    except OSError as problem:
        raise unreadable(
            path, f"This file cannot be read: {problem.strerror}.", "Check its permissions."
        ) from None
    if len(data) > largest:
        raise unreadable(path, "This file is too large.", f"The most is {largest:,} bytes.")
    return data


def digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


# Nothing changes a parsed file, so the targets of one process share them.
@lru_cache(maxsize=400)
def _parsed(path: str, data: bytes) -> Parsed:
    source = SourceFile(path, decoded(path, data))
    return cached(("parsed", path, digest(data)), lambda: parse_file(source))


class Files:
    """Parses each file once, and remembers every path that it tried."""

    games = GAMES
    library = _DSL / "library"
    prelude = _DSL / "prelude.scn"

    def __init__(self) -> None:
        self.digests: dict[str, str | None] = {}
        self._parsed: dict[Path, Parsed | None] = {}

    def parsed(self, path: Path) -> Parsed | None:
        if path in self._parsed:
            return self._parsed[path]
        path = Path(os.path.abspath(path))
        if path not in self._parsed:
            data = read_bytes(path)
            self.digests[str(path)] = digest(data)
            self._parsed[path] = None
            if data is not None:
                self._parsed[path] = _parsed(str(path), data)
        return self._parsed[path]

    def names_in(self, folder: Path) -> list[str]:
        if folder == GAMES:
            return list(bundled())
        return [path.stem for path in folder.glob("*.scn")]


def first_line(path: Path) -> tuple[str, str] | None:
    """The kind and title of a game, scenario or module; None for a part of one."""
    lines = logical_lines(SourceFile(str(path), decoded(str(path), read_bytes(path) or b"")))
    kind, _, rest = lines[0].text.partition('"') if lines else ("", "", "")
    return (kind.strip(), rest.partition('"')[0]) if kind.strip() in ("game", "scenario", "module") else None


def bundled() -> dict[str, Path]:
    """Each bundled game, scenario and module by its name. Deeper folders hold their parts."""
    return {
        path.stem if path.stem == path.parent.name else f"{path.parent.name}/{path.stem}": path
        for path in sorted(
            GAMES.glob("*/*.scn"), key=lambda p: (p.parent.name, p.stem != p.parent.name, p.stem)
        )
        if not path.name.endswith(".test.scn") and first_line(path)
    }


def locate(target: str | Path) -> Path:
    """The file that a target names: a path, or else a bundled name."""
    path = Path(target)
    for candidate in (
        path,
        GAMES / f"{target}.scn",
        GAMES / path / f"{path.name}.scn",
        Path(f"{target}.scn"),
    ):
        if os.path.isfile(candidate):
            return Path(os.path.abspath(candidate))
    if os.path.isdir(path):
        raise UsageError(f"'{target}' is a folder. Name a .scn file in it.")
    names = list(bundled())
    ending = next((name for name in names if name.endswith(f"/{target}")), None)
    hint = f"Did you mean '{ending}'?" if ending else suggest(str(target), names, "See 'scenarist list'.")
    raise UsageError(f"There is no file or bundled game called '{target}'. {hint}")


def targets_in(target: str) -> list[Path]:
    """The target; or for a folder, every game, scenario and module in it."""
    if not os.path.isdir(target) or os.path.isfile(f"{target}.scn"):
        return [locate(target)]
    found = [Path(os.path.abspath(path)) for path in sorted(Path(target).rglob("*.scn"))]
    users = [*found, *Path(os.path.abspath(target)).parent.glob("*.scn")]
    named = (re.findall(rb'include +"([^"]*)"', read_bytes(path) or b"") for path in users)
    parts = {
        Path(name.decode(errors="replace")).name.removesuffix(".scn") for names in named for name in names
    }
    # A file with no first line that nothing includes stays in, so that its error is reported.
    whole = [p for p in found if not p.name.endswith(".test.scn") and (p.stem not in parts or first_line(p))]
    if not whole:
        raise UsageError(f"The folder '{target}' holds no game, scenario or module.")
    return whole


def neighbours(path: Path) -> list[Path]:
    """Where the scenarios and modules that build on a file are looked for: beside it, and one folder up."""
    found = []
    for folder in {path.parent, path.parent.parent}:
        with suppress(OSError):
            found += [folder / name for name in os.listdir(folder) if name.endswith((".scn", ".yaml"))]
    return sorted(found)


def write_whole(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text)


@contextmanager
def writing(path: Path, ending: str = ".json") -> Iterator[TextIO]:
    """Leaves the old file or the new one, never a part. `ending` is what to suggest for a wrong name."""
    if path.suffix == ".scn":
        raise UsageError(f"'{path}' is a name for a source file. Give one that ends in {ending}.")
    is_device = os.path.exists(path) and not os.path.isfile(path)
    draft = path if is_device else path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        if not is_device:
            draft.replace(path)
    except OSError as problem:
        raise unreadable(
            path, f"This file cannot be written: {problem.strerror}.", "Choose another place."
        ) from None
    finally:
        if not is_device:
            with suppress(OSError):
                draft.unlink()
