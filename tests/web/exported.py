"""Exports a game as a user would, and plays the page by clicking."""

import os
import subprocess
import sys
from contextlib import contextmanager


def export(target, file, *flags, settings=None):
    command = [sys.executable, "-m", "scenarist", "export", target, "-o", file, *flags]
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | (settings or {})
    )
    assert done.returncode == 0, done.stderr
    return file


@contextmanager
def opened(browser, address, width=1280, height=800, go=True):
    """Afterwards, requires that no tab had an error or asked for anything but the file itself."""
    viewport, trouble = {"width": width, "height": height}, []
    is_file = address.startswith("file:")
    with browser.new_context(viewport=viewport, reduced_motion="reduce", offline=is_file) as context:
        context.set_default_timeout(180_000)
        context.on("weberror", lambda problem: trouble.append(problem.error))
        context.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        own = (address, "blob:", "data:")
        context.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
        page = context.new_page()
        if go:
            page.goto(address)
        yield page
        assert trouble == []


def table(page):
    """The table in sight, once it has nothing more to do."""
    frame = page.frame_locator("iframe:not([inert])")
    frame.locator('body[data-version]:not([aria-busy="true"])').wait_for()
    return frame


def start(page, **players):
    for seat, player in players.items():
        page.select_option(f"select[name={seat}]", player)
    page.click("#start")
