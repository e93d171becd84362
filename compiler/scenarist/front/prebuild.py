"""Makes the parser and parses the bundled files ahead of their use: python -m scenarist.front.prebuild"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from scenarist.front.sources import BUNDLED_FOLDERS
from scenarist.front.syntax import grammar, prebuilt
from scenarist.front.syntax.encoding import decoded
from scenarist.front.syntax.parser import Parsed, parse_file
from scenarist.support import atomic
from scenarist.support.diagnostics import ScenarioError, SourceFile
from scenarist.support.nesting import with_room


def prebuild() -> None:
    """Adds the entries that are missing, and removes those that are out of date."""
    wanted: dict[str, Callable[[], object]] = {prebuilt.name_for(grammar.LARK): grammar.tables}
    for folder in BUNDLED_FOLDERS.values():
        for data in map(Path.read_bytes, sorted(Path(folder).rglob("*.scn"))):
            wanted[prebuilt.name_for(data)] = partial(_faultless, data)
    prebuilt.FOLDER.mkdir(exist_ok=True)
    for entry in prebuilt.FOLDER.iterdir():
        if not wanted.pop(entry.name, None):
            entry.unlink(missing_ok=True)
    for name, make in wanted.items():
        if (made := make()) is not None:
            with atomic.replacing(prebuilt.FOLDER / name, durable=False) as file:
                file.write(prebuilt.packed(made))


def _faultless(data: bytes) -> Parsed | None:
    """A file with errors is left to whoever uses it, since they name its place."""
    try:
        parsed = parse_file(SourceFile("", decoded("", data)))
    except ScenarioError:
        return None
    return None if parsed.diagnostics else parsed


if __name__ == "__main__":
    with_room(prebuild)
