"""Starts `scenarist serve` as a user would, and chromium to look at it."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@contextmanager
def served(folder, *arguments, seats=1):
    """Gives the process and each seat's link. Unnamed saves go in the folder."""
    process = subprocess.Popen(
        [sys.executable, "-m", "scenarist", "serve", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"SCENARIST_SAVES": str(folder)},
    )
    with process:
        try:
            found = [re.fullmatch(r"(\w+): +(http://\S+)\n", process.stdout.readline()) for _ in range(seats)]
            assert all(found), process.communicate(timeout=30)[1]
            yield process, dict(link.groups() for link in found)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(20)
            finally:
                process.kill()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=CHROMIUM, args=_QUIET) as browser,
    ):
        yield browser
