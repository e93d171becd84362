"""Gets the one release of Pyodide that pages are made with. Its files are checked whatever their source."""

import hashlib
import re
import shutil
import subprocess
import tarfile
import tempfile
import urllib.request
import zlib
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import IO

from scenarist.support import atomic, cache
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, UsageError

VERSION, ABI = "314.0.8", "2026_0"
STANDARD_LIBRARY = "python_stdlib.zip"
HASHES = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    STANDARD_LIBRARY: "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
# Pyodide's own download, and then the same host's copy of the npm package, which the hashes are from.
DOWNLOADS = (
    f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/",
    f"https://cdn.jsdelivr.net/npm/pyodide@{VERSION}/",
)
_PACKAGE = f"pyodide@{VERSION}"
_LARGEST = 2**24
_SECONDS_FOR_NPM, _SECONDS_OF_SILENCE = 300, 30
_BY_HAND = (
    f"run 'npm pack {_PACKAGE}' on any machine and unpack it, or download {', '.join(HASHES)} "
    f"from {DOWNLOADS[0]}; then give their folder with --runtime"
)

Files = dict[str, bytes]


class _Failure(Exception):
    """Says why, as part of a sentence."""


def files(folder: Path | None, tell: Callable[[str], None]) -> Files:
    """From the folder, if one is given. `tell` hears of a download before it starts."""
    if folder is not None:
        try:
            return _in_folder(folder)
        except _Failure as failure:
            raise UsageError(f"'{folder}' does not hold Pyodide: {failure}. To get it, {_BY_HAND}.") from None
    kept = cache.directory() / f"pyodide-{VERSION}"
    with suppress(_Failure):
        return _in_folder(kept)
    npm = shutil.which("npm")
    tell(f"Getting Pyodide {VERSION} {'through npm' if npm else f'from {DOWNLOADS[0]}'}, to keep in {kept}.")
    try:
        found = _through_npm(npm) if npm else _downloaded()
    except _Failure as failure:
        message = f"The page needs Pyodide, which cannot be fetched: {failure}."
        hint = f"Check the network and try again. Or {_BY_HAND}."
        raise ScenarioError(Diagnostic("file", message, Place(str(kept)), hint)) from None
    with suppress(OSError):
        cache.directory().mkdir(parents=True, exist_ok=True, mode=0o700)
        kept.mkdir(exist_ok=True)
        for name, data in found.items():
            with atomic.replacing(kept / name, durable=False) as file:
                file.write(data)
    return found


def _checked(opened: Callable[[str], IO[bytes]]) -> Files:
    found = {}
    for name, wanted in HASHES.items():
        with opened(name) as file:
            found[name] = file.read(_LARGEST)
        if hashlib.sha256(found[name]).hexdigest() != wanted:
            raise _Failure(f"{name} is damaged, or is not that of release {VERSION}")
    return found


def _in_folder(folder: Path) -> Files:
    try:
        if missing := [name for name in HASHES if not (folder / name).is_file()]:
            raise _Failure(f"it has no {missing[0]}" if folder.is_dir() else "it is not a folder")
        return _checked(lambda name: (folder / name).open("rb"))
    except OSError as problem:
        raise _Failure(f"it cannot be read ({problem.strerror})") from None


def _through_npm(npm: str) -> Files:
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                [npm, "pack", _PACKAGE, "--ignore-scripts", "--loglevel=error", "--no-update-notifier"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_SECONDS_FOR_NPM,
            )
            if done.returncode:
                said = re.sub(r"npm (ERR!|error) ?", "", done.stderr).strip().splitlines()[:3]
                raise _Failure(f"npm failed ({'; '.join(said) or f'status {done.returncode}'})")
            with tarfile.open(Path(folder, f"pyodide-{VERSION}.tgz")) as packed:
                return _checked(lambda name: _member(packed, name))
        except subprocess.TimeoutExpired:
            raise _Failure(f"npm did not finish in {_SECONDS_FOR_NPM} seconds") from None
        except (OSError, EOFError, KeyError, tarfile.TarError, zlib.error) as problem:
            raise _Failure(f"npm gave no whole package ({problem})") from None


def _member(packed: tarfile.TarFile, name: str) -> IO[bytes]:
    if (file := packed.extractfile(f"package/{name}")) is None:
        raise KeyError(name)
    return file


def _downloaded() -> Files:
    failures = []
    for address in DOWNLOADS:
        try:
            return _from(address)
        except (OSError, HTTPException, _Failure) as problem:
            failures.append(getattr(problem, "reason", problem))
    raise _Failure(f"the download failed ({failures[0]})")


def _from(address: str) -> Files:
    return _checked(lambda name: urllib.request.urlopen(address + name, timeout=_SECONDS_OF_SILENCE))
