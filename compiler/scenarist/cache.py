"""Results kept on disk between runs. A missing, damaged or read-only cache only costs time."""

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

T = TypeVar("T")
_DIGEST_BYTES = 32
_MOST_BYTES = 2**30


def directory() -> Path:
    return Path(os.environ.get("SCENARIST_CACHE") or platformdirs.user_cache_dir("scenarist"))


@cache
def _compiler_fingerprint() -> str:
    sources = [
        *Path(__file__).parent.rglob("*.py"),
        *Path(str(files("scenarist.dsl"))).glob("*.lark"),
        *Path(str(files("scenarist.schemas"))).glob("*.json"),
    ]
    return repr([(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in sorted(sources)])


def _path(key: object) -> Path:
    digest = hashlib.sha256((_compiler_fingerprint() + repr(key)).encode(errors="surrogatepass"))
    return directory() / f"{digest.hexdigest()[:40]}.entry"


def read(key: object) -> Any:
    """What `write` stored under this key, or None."""
    try:
        data = _path(key).read_bytes()
    except OSError:
        return None
    body = data[_DIGEST_BYTES:]
    return pickle.loads(body) if hashlib.sha256(body).digest() == data[:_DIGEST_BYTES] else None


def write(key: object, value: object) -> None:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with suppress(OSError):
        directory().mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=directory(), suffix=".entry", delete=False) as file:
            file.write(hashlib.sha256(body).digest() + body)
        os.replace(file.name, _path(key))
        _trim()


def cached(key: object, compute: Callable[[], T]) -> T:
    value: T | None = read(key)
    if value is None:
        value = compute()
        write(key, value)
    return value


@cache
def _trim() -> None:
    """Once a process, drops the oldest entries of a cache that has grown large."""
    entries = sorted(
        (entry.stat().st_mtime, entry.stat().st_size, entry) for entry in directory().glob("*.entry")
    )
    excess = sum(size for _, size, _ in entries) - _MOST_BYTES
    for _, size, entry in entries:
        if excess <= 0:
            break
        entry.unlink(missing_ok=True)
        excess -= size
