"""Writes the first files of a new game or scenario.

A game or a module of the library may keep `<stem>.starter` and `<stem>.test.starter` beside its file.
Other games get the generic pair.
"""

import os
import re
import textwrap
from pathlib import Path
from string import Template

from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.encoding import decoded
from scenarist.front.syntax.parser import is_yaml
from scenarist.support.diagnostics import ScenarioError, UsageError, listing
from scenarist.support.outputs import Kind, Output
from scenarist.support.paths import name_from
from scenarist.tools.editor.analysis import Analysis, linked_with
from scenarist.tools.editor.projects import Unit
from scenarist.tools.editor.shelf import Shelf
from scenarist.tools.forms.formatter import format_text

_GENERIC = Path(__file__).parent / "starters"
_ENDINGS = ("", ".test")
_MOST_EXAMPLES = 6


def starter(file: Path, extends: str | None, use: str | None = None) -> dict[Path, str]:
    """The text of the file and of its tests."""
    if is_yaml(file.name):
        raise UsageError(
            "A starter is a .scn file. Write one, and turn it into YAML with 'scenarist convert'."
        )
    if file.suffix not in ("", ".scn") or file.name.endswith(".test.scn") or not file.name.strip("."):
        raise UsageError(f"'{file}' is no name for a game or scenario. Give one like my-scenario.scn.")
    paths = [file.with_name(f"{file.stem}{ending}.scn") for ending in _ENDINGS]
    words = re.findall(r"[^\W_]+", file.stem)
    title = " ".join(word[0].upper() + word[1:] for word in words) or "Untitled"
    blanks = {"title": title, "file": paths[0].name, "tests": paths[1].name}
    templates = [_GENERIC / f"game{ending}.starter" for ending in _ENDINGS]
    if use is not None and extends is not None:
        raise UsageError(f'Give only --extends, and add to the new file: use "{use}"')
    if use is not None:
        templates = _starters_of_module(use)
    if extends is not None:
        base, whole = _base(extends), Path(os.path.abspath(paths[0]))
        blanks |= _blanks_for(base, whole)
        header = f'scenario "{title}" extends "{blanks["base"]}"\n'
        for problem in linked_with(Shelf({whole: header}), Unit(whole), Setup()).diagnostics:
            raise UsageError(f"'{paths[0]}' could not extend that. {problem.message} {problem.hint}")
        templates = [base.unit.root.with_suffix(f"{ending}.starter") for ending in _ENDINGS]
        if not all(template.is_file() for template in templates):
            templates = [_GENERIC / f"scenario{ending}.starter" for ending in _ENDINGS]
    texts = [
        Template(decoded(str(one), sources.read_bytes(one) or b"")).safe_substitute(blanks)
        for one in templates
    ]
    return {
        path: format_text(text, str(one)) for path, text, one in zip(paths, texts, templates, strict=True)
    }


def create(files: dict[Path, str], force: bool = False) -> None:
    """If one of the names is taken, nothing is written."""
    try:
        outputs = [Output(path, Kind.SOURCE, force) for path in files]
    except UsageError as taken:
        raise sources.unreadable(next(iter(files)), str(taken), "Nothing was written.") from None
    for output in reversed(outputs):
        output.write(files[output.path])


def _modules_with_starters() -> list[str]:
    found = sources.Files().library.glob("*.test.starter")
    return sorted(path.name.removesuffix(".test.starter") for path in found)


def _starters_of_module(name: str) -> list[Path]:
    if name not in _modules_with_starters():
        known = listing(_modules_with_starters(), "or")
        raise UsageError(f"'{name}' has no starter. Try {known}; or leave out --use, and add a 'use' line.")
    return [sources.Files().library / f"{name}{ending}.starter" for ending in _ENDINGS]


def _base(name: str) -> Analysis:
    if name in _modules_with_starters() and not Path(f"{name}.scn").exists() and not Path(name).exists():
        raise UsageError(f"'{name}' is a module. Write: --use {name}")
    root = sources.locate(name)
    if sources.is_compiled(root):
        raise UsageError("A compiled game cannot be extended. Name its source file.")
    base = linked_with(Shelf(), Unit(root), Setup())
    if base.check(base.files).diagnostics or base.linked is None:
        raise ScenarioError(*base.diagnostics)
    if base.linked.header.form == "module":
        raise UsageError(f"'{name}' is a module. Extend a game, and add to the new file: use \"{name}\"")
    return base


def _blanks_for(base: Analysis, file: Path) -> dict[str, str]:
    assert base.linked is not None
    root, linked = base.unit.root, base.linked
    own = [one for one in linked.written if not one.span.file.path.startswith(sources.BUNDLED_FOLDERS["dsl"])]
    taken = {symbol.name for symbol in base.glossary}
    numbered = (f"opening_words_{n}" if n > 1 else "opening_words" for n in range(1, len(taken) + 2))
    return {
        "base": _name_from(file, root),
        "base_title": str(linked.header.title),
        "rule": next(name for name in numbered if name not in taken),
        "standalone": _standalone(base),
        "figures": _some(own, "option", "const"),
        "values": _some(own, "value"),
        "moments": _some(own, "procedure", "action"),
    }


def _name_from(file: Path, root: Path) -> str:
    """A bundled name works from any folder, unless a file beside the new one hides it."""
    name = next((name for name, path in sources.bundled().items() if path == root), None)
    rivals = [file.parent / f"{name}.scn", file.parent / f"{name}" / f"{root.stem}.scn"]
    if name is None or any(rival not in (file, root) and rival.is_file() for rival in rivals):
        return name_from(file.parent, root).removesuffix(".scn")
    return name


def _some(declarations: list[s.Declaration], *kinds: str) -> str:
    names = list(dict.fromkeys(str(one.name) for one in declarations if one.kind in kinds))
    return ", ".join(names[:_MOST_EXAMPLES]) + (" and more" if len(names) > _MOST_EXAMPLES else "") or "none"


def _standalone(base: Analysis) -> str:
    """What the base says only when it is played alone. A scenario must say it for itself."""
    assert base.linked is not None
    copies = []
    for path, parsed in base.files.items():
        folder = Path(name_from(base.unit.root.parent, path.parent))
        for declared in s.flattened(parsed.declarations) if parsed.file in base.linked.own else ():
            if declared.kind == "standalone" and (inner := list(s.flattened(declared.declarations))):
                text, end = parsed.file.text, max(one.span.end for one in inner)
                for name in reversed([one.source for one in s.each(s.Import, inner)]):
                    if (path.parent / f"{name}.scn").is_file():
                        moved = f'"{(folder / name).as_posix()}"'
                        text = text[: name.span.start] + moved + text[name.span.end :]
                        end += len(moved) - len(name.span.text)
                copies.append(textwrap.dedent(text[text.index("\n", declared.span.start) : end]).strip())
    heading = "# The base game says this only when it is played alone, so here it is yours to change."
    return "\n".join([heading, *copies, "\n"]) if copies else ""
