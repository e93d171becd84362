"""The build's one step of its own. `pyproject.toml` names it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parents[1]
# Before it is installed, the package does not know that `dsl`, `schemas` and `scenarios` are its own.
PREBUILD = """
import runpy, sys, scenarist
scenarist.__path__.append(sys.argv[1])
runpy.run_module("scenarist.front.prebuild", run_name="__main__")
"""


class BuildPy(build_py):
    def run(self):
        """Prebuilds in the wheel's copy of the package, or for an editable install in the checkout."""
        super().run()
        place = ROOT / "compiler" if self.editable_mode else self.build_lib
        with tempfile.TemporaryDirectory() as cache:
            call = [sys.executable, "-B", "-c", PREBUILD, ROOT]
            subprocess.run(call, cwd=place, env={**os.environ, "SCENARIST_CACHE": cache}, check=True)

    def get_source_files(self):
        return [*super().get_source_files(), "scripts/building.py"]
