"""The quick run is the default. `--full` adds the tests marked `full`, and raises depths and counts."""

import gc
import os
import sys

import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the long sweep instead of the quick one")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full")
    # Some machines forbid bytecode files. Each command that a test starts would compile the package anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # By default, Python searches the same millions of objects for garbage again and again.
    gc.set_threshold(200_000)


def pytest_collection_finish():
    gc.freeze()


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session", autouse=True)
def _links_stay_out_of_the_users_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCENARIST_LINKS", str(tmp_path_factory.mktemp("links")))
        yield


@pytest.fixture(scope="session")
def full(request):
    return request.config.getoption("--full")
