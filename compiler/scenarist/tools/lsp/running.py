"""Runs the language server."""

import gc
import logging
import os
import sys

from scenarist.tools.lsp import requests  # noqa: F401 # registers its handlers
from scenarist.tools.lsp.server import server


def serve() -> None:
    """Talks on standard input and output until the editor says to stop."""
    # pygls logs a traceback for every refusal, which the editor has been told of already.
    logging.getLogger("pygls").setLevel(
        logging.WARNING if os.environ.get("SCENARIST_DEBUG") else logging.CRITICAL
    )
    # A check keeps all that it makes until it ends, so looking for garbage meanwhile only slows it.
    gc.freeze()
    gc.set_threshold(300_000)
    try:
        # pygls closes its output, which the command line still has to flush.
        server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    finally:
        server.checking.stop()
