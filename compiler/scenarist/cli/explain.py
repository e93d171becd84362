"""The `explain` command."""

import re
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from scenarist.cli import flags, output
from scenarist.cli.parameters import Argument
from scenarist.front import sources
from scenarist.linter.code import Code
from scenarist.linter.registry import all_codes, code_called
from scenarist.support.diagnostics import UsageError, suggest

_WIDTH = 100
_CHECK = re.compile(r'^ *check (\w+) "(.*?)"', re.MULTILINE)


def explain(
    code: Annotated[str | None, Argument(help="The word in brackets, as in warning[unused].")] = None,
    as_json: flags.Json = False,
) -> None:

    if code is None:
        codes = all_codes().values()
        if as_json:
            output.as_json([one.to_json() for one in codes])
        else:
            output.table([one.name, one.severity, one.finds] for one in codes)
        return
    # People paste `warning[unused]:` as it stands.
    name = code.rpartition("[")[2].strip("]: ").lower().replace("_", "-")
    found = code_called(name)
    if found is None:
        hint = suggest(name, all_codes(), "'scenarist explain' lists them.")
        raise UsageError(f"There is no code '{code}'. {hint}")
    if name.startswith("check-"):
        found = _with_bundled_words(found)
    if as_json:
        output.as_json(found.to_json())
        return
    output.say(textwrap.fill(f"{found.severity}[{found.name}]: {found.finds}", _WIDTH), style="bold")
    output.say("\n", textwrap.fill(found.why, _WIDTH))
    for title, style, example in (
        ("Wrong", "bold red", found.wrong),
        ("Repaired", "bold green", found.repaired),
    ):
        if example:
            output.say(f"\n{title}:\n", style=style)
            output.say(textwrap.indent(example, "    "))
    if found.severity != "error" and found.name not in ("idle-allow", "bad-allow"):
        output.say(f"\nWhere it is meant, say so on that line or above it:  # lint: allow {name} because ...")


def _with_bundled_words(code: Code) -> Code:
    wants = {
        f"check-{name.replace('_', '-')}": description
        for folder in sources.BUNDLED_FOLDERS.values()
        for path in sources.files_in(Path(folder))
        for name, description in _CHECK.findall(path.read_text(encoding="utf-8"))
    }
    if code.name in wants:
        return replace(code, finds=f"{code.finds} It wants this to hold: {wants[code.name]}.")
    hint = suggest(code.name, wants, "It may be in a game of your own.")
    return replace(code, finds=f"{code.finds} No bundled game has one of that name. {hint}")
