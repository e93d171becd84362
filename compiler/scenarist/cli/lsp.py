"""The `lsp` command."""

from importlib.util import find_spec
from typing import Annotated

from scenarist.cli.parameters import Option
from scenarist.support.diagnostics import UsageError


def lsp(
    # Some editors add this to every server's command.
    stdio: Annotated[bool, Option("--stdio")] = True,
) -> None:
    if find_spec("pygls") is None:
        raise UsageError("The language server needs pygls. Install it with: pip install 'scenarist[lsp]'")
    from scenarist.tools.lsp.running import serve

    serve()
