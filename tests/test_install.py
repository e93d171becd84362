"""The package works when it is installed, far from its checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGED = ("pyproject.toml", "README.md", "compiler", "dsl", "schemas", "scenarios", "scripts")
IS_PREBUILT = """
from scenarist.front import sources
from scenarist.front.syntax import grammar, prebuilt
assert prebuilt.read(grammar.LARK) and prebuilt.read(sources.Files.prelude.read_bytes())
"""


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr * ("--verbose" in command)


def as_wheel(source, pip):
    said = run(pip, "wheel", "--verbose", "--no-deps", "--wheel-dir", "dist", ".", cwd=source)
    assert not re.search(r"\wWarning|warning:(?! \w+: byte-compiling is disabled)", said)
    (wheel,) = (source / "dist").glob("*.whl")
    return wheel


def as_git_url(source, pip):
    settings = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *settings, "commit", "--message", "Snapshot", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.full
@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_installed_command_simulates_booty_raid(package, tmp_path):
    # A copy holds uncommitted work too, and keeps the build's leavings out of the checkout.
    source, programs = tmp_path / "source", tmp_path / "venv" / "bin"
    source.mkdir()
    for name in PACKAGED:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", "prebuilt")
            )
        else:
            shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run(programs / "pip", "install", package(source, programs / "pip"), cwd=tmp_path)
    shutil.rmtree(source)

    env = {**os.environ, "SCENARIST_CACHE": str(tmp_path / "cache"), "PYTHONPATH": ""}
    command = ("simulate", "wizard-kings/booty-raid", "--games", "1000", "--json")
    report = json.loads(run(programs / "scenarist", *command, cwd=tmp_path, env=env))
    assert (report["engine"], report["faults"], report["unfinished"]) == ("wasm", 0, 0)
    assert sum(report["endings"].values()) == 1000
    run(programs / "python", "-c", IS_PREBUILT, cwd=tmp_path, env=env)
