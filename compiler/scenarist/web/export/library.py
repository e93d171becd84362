"""The modules that a page carries: Python's own, and ours."""

import hashlib
import io
import json
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from scenarist.support import cache
from scenarist.web.export import pyodide
from scenarist.web.export.pyodide import Files

# All that `host` may import. A contract of import-linter holds it to these.
_PACKAGES = ("support", "language", "runtime", "bots", "matches", "table", "web")
_SECONDS_FOR_NODE = 180


def library(runtime: Files) -> bytes:
    """A line that gives each file's name and size, and then their contents.

    It is no zip file, since from one Python compiles every module twice.
    """
    found = _sources(runtime)
    key = "bytecode", hashlib.sha256(_joined(found)).hexdigest()
    if (compiled := cache.read(key)) is None and (compiled := _bytecode(found, runtime)):
        cache.write(key, compiled)
    return _joined({name: data for name, data in found.items() if f"{name}c" not in compiled} | compiled)


def _joined(found: Files) -> bytes:
    sizes = json.dumps([(name, len(data)) for name, data in found.items()])
    return b"".join([sizes.encode(), b"\n", *found.values()])


def _sources(runtime: Files) -> Files:
    with zipfile.ZipFile(io.BytesIO(runtime[pyodide.STANDARD_LIBRARY])) as archive:
        found = {one.filename: archive.read(one) for one in archive.infolist() if not one.is_dir()}
    root = Path(__file__).parents[2]
    ours = [root / "__init__.py", *(path for name in _PACKAGES for path in (root / name).rglob("*"))]
    wanted = sorted(path for path in ours if path.suffix in (".py", ".json"))
    return found | {path.relative_to(root.parent).as_posix(): path.read_bytes() for path in wanted}


def _bytecode(sources: Files, runtime: Files) -> Files:
    """That of the modules which a page starts with, if Node can run Pyodide. Compiling is half of a start."""
    if (node := shutil.which("node")) is None:
        return {}
    script = (files("scenarist.web.export") / "precompile.mjs").read_bytes()
    laid = {f"library/{name}": data for name, data in sources.items()}
    laid |= runtime | {pyodide.STANDARD_LIBRARY: b"", "precompile.mjs": script}
    with suppress(OSError, subprocess.SubprocessError), tempfile.TemporaryDirectory() as folder:
        for name, data in laid.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        command = [node, "precompile.mjs", pyodide.ABI]
        subprocess.run(
            command, cwd=folder, input=b"", capture_output=True, timeout=_SECONDS_FOR_NODE, check=True
        )
        root = Path(folder, "library")
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(root.rglob("*.pyc"))}
    return {}
