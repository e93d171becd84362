"""The parser and the parsed bundled files, which are made once, when the package is built.

An entry is named by the content of all that went into it, so one that is out of date is never found.
"""

import hashlib
import io
import pickle
import zlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from scenarist.support import conformance, diagnostics, limits

FOLDER = Path(__file__).parents[2] / "prebuilt"
_OTHER_DATA = {
    (diagnostics.__name__, "SourceFile"),
    (diagnostics.__name__, "Span"),
    ("array", "_array_reconstructor"),
    ("array", "array"),
    ("lark.lexer", "Token"),
}


class _DataOnly(pickle.Unpickler):
    """Makes pieces of syntax, and can call nothing else."""

    def find_class(self, module: str, name: str) -> object:
        if (module, name) in _OTHER_DATA:
            return super().find_class(module, name)
        if module.rpartition(".")[0] == __package__ and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module and module != __name__:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no piece of syntax")


def ingredients() -> list[Path]:
    """The files that decide what parsing gives."""
    return [
        *sorted(Path(__file__).parent.glob("*.py")),
        Path(diagnostics.__file__),
        Path(limits.__file__),
        Path(conformance.__file__),
        Path(str(files("scenarist.dsl"))) / "scenarist.lark",
        *sorted(Path(str(files("scenarist.schemas"))).glob("*.json")),
    ]


@cache
def _fingerprint() -> bytes:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in ingredients())).digest()


def name_for(source: bytes) -> str:
    return hashlib.sha256(_fingerprint() + source).hexdigest()[:32]


def packed(value: object) -> bytes:
    return zlib.compress(pickle.dumps(value, protocol=5))


def read(source: bytes) -> object:
    """What was made from `source`. None if nothing was, or if it is damaged."""
    try:
        return _DataOnly(io.BytesIO(zlib.decompress((FOLDER / name_for(source)).read_bytes()))).load()
    except (OSError, zlib.error, pickle.UnpicklingError):
        return None
