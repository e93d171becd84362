"""Finds and reads source files. Everything that the compiler takes from disk comes through here."""

import hashlib
import os
import re
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from scenarist.front.link.project import ENDINGS as ENDINGS
from scenarist.front.link.project import MARKER, Project, Refused, is_too_wide
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax import prebuilt
from scenarist.front.syntax.encoding import decoded
from scenarist.front.syntax.layout import logical_lines
from scenarist.front.syntax.parser import Parsed, is_yaml, parse_file
from scenarist.front.syntax.tidy import tidied
from scenarist.support.cache import cached
from scenarist.support.diagnostics import (
    Diagnostic,
    Place,
    ScenarioError,
    SourceFile,
    Span,
    UsageError,
    suggest,
)
from scenarist.support.limits import LARGEST_COMPILED_FILE as LARGEST_COMPILED_FILE
from scenarist.support.limits import LARGEST_FILE
from scenarist.support.outputs import STORED_GAMES, kind_of

GAMES = Path(str(files("scenarist.scenarios"))).resolve()
_DSL = Path(str(files("scenarist.dsl"))).resolve()
BUNDLED_FOLDERS = {"scenarios": str(GAMES), "dsl": str(_DSL)}
_OURS = re.compile(r"""(?m)^[{ ]?\W?(game|scenario|module|declarations)\W?\s*:""")
_INCLUDED = re.compile("""include(?:\\s+["\u201c]|\\s*:\\s*["'\u201c]?)([^"'\u201d#\n]*)""")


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
        hint = f"The most is {largest:,} bytes."
        raise ScenarioError(Diagnostic("limit", "This file is too large.", Place(str(path)), hint))
    return data


def digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


# Nothing changes a parsed file, so the targets of one process share them.
@lru_cache(maxsize=400)
def _parsed(path: str, data: bytes) -> Parsed:
    ready = None if is_yaml(path) else prebuilt.read(data)
    if isinstance(ready, Parsed):
        ready.file.path = (ready.file.written or ready.file).path = path
        return ready
    return cached(("parsed", path, digest(data)), lambda: parse_file(SourceFile(path, decoded(path, data))))


class Files:
    """Parses each file once, and remembers every path that it tried."""

    games = GAMES
    library = _DSL / "library"
    prelude = _DSL / "prelude.scn"

    def __init__(self) -> None:
        self.digests: dict[str, str | None] = {}
        self._parsed: dict[Path, Parsed | None] = {}
        self._filled: dict[tuple[Span, Path], s.Table | s.Rule | None] = {}
        self._real: dict[Path, str] = {}
        self._special: dict[Path, bool] = {}
        self._marked: dict[Path, str | None] = {}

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

    def tests_of(self, path: Path) -> Parsed | None:
        """The test file beside a target. Of several, the one in the target's own form."""
        project = Project(self, path)
        for tests in test_files(path):
            try:
                if project.allows(tests.name, tests) and (parsed := self.parsed(tests)):
                    return parsed
            except Refused as refusal:
                raise unreadable(tests, *refusal.args) from None
        return None

    def with_rows(self, declared: s.Table | s.Rule, path: Path) -> s.Table | s.Rule | None:
        """The same one each time, since the linker compares its passes by identity."""
        from scenarist.front.syntax.csv_rows import with_rows

        if (declared.span, path) not in self._filled:
            data = read_bytes(path)
            self.digests[str(path)] = digest(data)
            file = None if data is None else SourceFile(str(path), decoded(str(path), data))
            self._filled[declared.span, path] = None if file is None else with_rows(declared, file)
        return self._filled[declared.span, path]

    def names_in(self, folder: Path) -> list[str]:
        if folder == GAMES:
            return list(bundled())
        return [path.stem for ending in ENDINGS for path in folder.glob(f"*{ending}")]

    def real(self, path: Path) -> str:
        """Where the path leads, through any links."""
        if path not in self._real:
            is_plain = path.name not in ("", "..") and not os.path.islink(path)
            self._real[path] = (
                os.path.join(self.real(path.parent), path.name) if is_plain else os.path.realpath(path)
            )
        return self._real[path]

    def is_special(self, path: Path) -> bool:
        if path not in self._special:
            self._special[path] = _is_special(path)
        return self._special[path]

    def marked_folder(self, folder: Path) -> str | None:
        """The nearest folder, from this one up, that is marked as a project or is a Git repository."""
        if folder not in self._marked:
            self._marked[folder] = None
            for above in (real := Path(self.real(folder)), *real.parents):
                if is_too_wide(above):
                    break
                marks = [above / MARKER, above / ".git" / "HEAD", above / ".git"]
                with suppress(ScenarioError):
                    self.digests |= {str(mark): digest(read_bytes(mark)) for mark in marks}
                if any(self.digests.get(str(mark)) for mark in marks):
                    self._marked[folder] = str(above)
                    break
        return self._marked[folder]

    def forget(self) -> None:
        """What comes of these files also hangs on one that was not read, so no cache may keep it."""
        self.digests[""] = "never the same"


def _is_special(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def test_files(path: Path) -> list[Path]:
    """Where a target's tests may be."""
    return [path.with_suffix(f".test{ending}") for ending in dict.fromkeys([path.suffix, *ENDINGS])]


def tested_by(target: str | Path) -> str | Path:
    """For a test file, the target beside it. Anything else stays as it is."""
    path = Path(target)
    if not is_test_file(path):
        return target
    beside = [path.with_name(path.stem.removesuffix(".test") + ending) for ending in (path.suffix, *ENDINGS)]
    return next(filter(os.path.isfile, beside), beside[0])


def is_test_file(path: Path) -> bool:
    return path.suffix.lower() in ENDINGS and path.stem.endswith(".test")


def first_line(path: Path) -> tuple[str, str] | None:
    """The kind and title of a game, scenario or module; None for a part of one."""
    file = SourceFile(str(path), decoded(str(path), read_bytes(path) or b""))
    lines = logical_lines(parse_file(file).file if is_yaml(path.name) else tidied(file))
    kind, _, rest = lines[0].text.partition('"') if lines else ("", "", "")
    return (kind.strip(), rest.partition('"')[0]) if kind.strip() in ("game", "scenario", "module") else None


def is_bot(path: Path) -> bool:
    return bool(re.match(r'(\s|#.*)*+bot +["“]', _skimmed(path)))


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
        *(Path(f"{target}{ending}") for ending in ENDINGS),
    ):
        if os.path.isfile(candidate):
            return Path(os.path.abspath(candidate))
    if os.path.isdir(path):
        raise UsageError(f"'{target}' is a folder. Name a .scn or .yaml file in it.")
    if _is_special(path):
        raise UsageError(f"'{target}' is a device or a pipe. Put its text in a file.")
    names = list(bundled())
    ending = next((name for name in names if name.endswith(f"/{target}")), None)
    hint = f"Did you mean '{ending}'?" if ending else suggest(str(target), names, "See 'scenarist list'.")
    raise UsageError(f"There is no file or bundled game called '{target}'. {hint}")


def is_compiled(path: Path) -> bool:
    """Whether it is no source, but a compiled or saved game. `compile` takes any name for one."""
    ending = path.suffix.lower()
    return ending == ".json" or (ending not in ENDINGS and kind_of(path) in STORED_GAMES)


def files_in(folder: Path) -> list[Path]:
    """The source files in and under a folder, but for hidden ones and YAML that is about something else."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            is_source = path.suffix.lower() in ENDINGS and os.path.realpath(path).lower().endswith(ENDINGS)
            if (
                is_source
                and os.path.isfile(path)
                and (not is_yaml(path.name) or _OURS.search(_skimmed(path)))
            ):
                found.append(path)
    return sorted(found)


def _skimmed(path: Path) -> str:
    with suppress(ScenarioError):
        return decoded(str(path), read_bytes(path) or b"")
    return ""


def targets_in(target: str) -> list[Path]:
    """The target; or for a folder, every game, scenario and module in it."""
    if not os.path.isdir(target) or any(os.path.isfile(target + ending) for ending in ENDINGS):
        return [locate(target)]
    folder = Path(os.path.abspath(target))
    found = files_in(folder)
    users = [*found, *(path for ending in ENDINGS for path in folder.parent.glob(f"*{ending}"))]
    named = (Path(name.strip()) for path in users for name in _INCLUDED.findall(_skimmed(path)))
    parts = {name.stem if name.suffix in ENDINGS else name.name for name in named}
    # A file with no first line that nothing includes stays in, so that its error is reported.
    whole = [
        p for p in found if not (is_test_file(p) or is_bot(p)) and (p.stem not in parts or first_line(p))
    ]
    if not whole:
        raise UsageError(f"The folder '{target}' holds no game, scenario or module.")
    return whole


def neighbours(path: Path) -> list[Path]:
    """Where the scenarios and modules that build on a file are looked for: beside it, and one folder up."""
    found = []
    for folder in {path.parent, path.parent.parent}:
        with suppress(OSError):
            found += [folder / name for name in os.listdir(folder) if name.endswith(ENDINGS)]
    return sorted(found)
