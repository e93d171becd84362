"""Results kept on disk between runs. A missing, damaged or read-only cache only costs time."""

import hashlib
import os
import pickle
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from scenarist.support import atomic

T = TypeVar("T")
_DIGEST_BYTES = 32
_MOST_BYTES = 2**30
_ABANDONED_AFTER_SECONDS = 600
# Those that have a part in what is kept.
_LIBRARIES = ("charset_normalizer", "jsonschema", "lark", "referencing", "ruamel.yaml", "wasmtime")


def directory() -> Path:
    return Path(os.environ.get("SCENARIST_CACHE") or platformdirs.user_cache_dir("scenarist"))


@cache
def _compiler_fingerprint() -> str:
    stamps = [*_stamps(str(Path(__file__).parents[1]), ".py")]
    stamps += [
        *_stamps(str(files("scenarist.dsl")), ".lark"),
        *_stamps(str(files("scenarist.schemas")), ".json"),
    ]
    return repr((sorted(stamps), sys.version, library_versions()))


def _stamps(folder: str, ending: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.name.endswith(ending):
            yield entry.path, entry.stat().st_mtime_ns, entry.stat().st_size
        elif entry.name not in ("__pycache__", "prebuilt") and entry.is_dir():
            yield from _stamps(entry.path, ending)


def library_versions() -> list[str]:
    """From the names of their records, since importing `importlib.metadata` would slow every start."""
    found = []
    for library in _LIBRARIES:
        spec = find_spec(library.partition(".")[0])
        for package in (spec and spec.submodule_search_locations) or []:
            records = Path(package).parent.glob(f"{library.replace('.', '[._]')}-*-info")
            found += sorted(map(str, records)) or [f"{package} {os.stat(package).st_mtime_ns}"]
    return found


def _is_ours(found: os.stat_result) -> bool:
    """An entry can run code, so nobody else may have been able to write it. Windows has no such bits."""
    if sys.platform == "win32":
        return True
    return found.st_uid in (0, os.geteuid()) and not found.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _seal(path: Path, body: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + body).digest()


def _path(key: object) -> Path:
    digest = hashlib.sha256((_compiler_fingerprint() + repr(key)).encode(errors="surrogatepass"))
    return directory() / f"{digest.hexdigest()[:40]}.entry"


def read(key: object) -> Any:
    """What `write` stored under this key, or None."""
    path = _path(key)
    try:
        if not _is_ours(path.parent.stat()) or not path.is_file():
            return None
        with path.open("rb") as file:
            data = file.read() if _is_ours(os.fstat(file.fileno())) else b""
    except OSError:
        return None
    body = data[_DIGEST_BYTES:]
    return pickle.loads(body) if _seal(path, body) == data[:_DIGEST_BYTES] else None


def write(key: object, value: object) -> None:
    path = _path(key)
    with suppress(OSError, RecursionError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not _is_ours(path.parent.stat()):
            return
        body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with atomic.replacing(path, 0o600, durable=False) as file:
            file.write(_seal(path, body) + body)
        _trim()


def cached(key: object, compute: Callable[[], T]) -> T:
    value: T | None = read(key)
    if value is None:
        value = compute()
        write(key, value)
    return value


@cache
def _trim() -> None:
    """Once a process, drops the oldest entries of a cache that has grown large, and abandoned drafts."""
    for draft in directory().glob(".*.entry.*.tmp"):
        if draft.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
            draft.unlink(missing_ok=True)
    entries = sorted(
        (entry.stat().st_mtime, entry.stat().st_size, entry) for entry in directory().glob("*.entry")
    )
    excess = sum(size for _, size, _ in entries) - _MOST_BYTES
    for _, size, entry in entries:
        if excess <= 0:
            break
        entry.unlink(missing_ok=True)
        excess -= size
