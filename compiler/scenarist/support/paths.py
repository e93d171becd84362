"""Names of files, as every system needs them."""

import os
import re
import shlex
import sys
from pathlib import Path


def name_from(folder: str | Path, path: str | Path) -> str:
    """With `/` between its parts. It is relative, unless the two are on different drives."""
    try:
        return os.path.relpath(path, folder).replace(os.path.sep, "/")
    except ValueError:
        return os.path.abspath(path).replace(os.path.sep, "/")


def command_line(*words: object) -> str:
    """To be pasted into a terminal. Both cmd.exe and PowerShell take double quotes."""
    if sys.platform == "win32":
        plain = re.compile(r"[\w.:=/\\+-]+").fullmatch
        return " ".join(w if plain(w) else '"' + w.replace('"', '""') + '"' for w in map(str, words))
    return shlex.join(map(str, words))
