"""Writes a file under another name first, so that a crash leaves the old file or the new one, whole."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(real: Path, mode: int | None = None, durable: bool = True) -> Iterator[BinaryIO]:
    """`real` is no link. Without a `mode`, the file keeps the permissions that it has.

    Unless it is `durable`, a power cut may damage it, and the caller removes abandoned drafts.
    """
    stem = f".{real.name[:50]}."
    if durable:
        _sweep(real.parent, stem)
    draft = real.with_name(f"{stem}{os.getpid()}-{secrets.token_hex(4)}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
            if mode is None and real.exists():
                draft.chmod(real.stat().st_mode & 0o7777)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(real)
    finally:
        with suppress(OSError):
            draft.unlink()
    if durable:
        _sync(real.parent)


def _sync(folder: Path) -> None:
    """The new name is safe only once the folder is on the disk too. Windows cannot open a folder."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _sweep(folder: Path, stem: str) -> None:
    """Removes this file's drafts that were left by processes that have been killed."""
    with suppress(OSError):
        for name in os.listdir(folder):
            found = name.startswith(stem) and re.fullmatch(r"(\d{1,9})-[0-9a-f]{8}\.tmp", name[len(stem) :])
            if found and not _may_be_running(int(found[1])):
                (folder / name).unlink()


def _may_be_running(process: int) -> bool:
    # Windows has no harmless signal, but it refuses to remove a file that is open.
    if os.name != "posix":
        return False
    try:
        os.kill(process, 0)
    except OSError as problem:
        return not isinstance(problem, ProcessLookupError)
    return True
