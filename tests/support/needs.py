"""What a test needs from outside the project: a skip on a user's machine, a failure in CI."""

import importlib
import os
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
SHARED_DATA = PROJECT.parent / "shared" / "data"


def missing(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def shared_data(relative):
    path = SHARED_DATA / relative
    if not path.exists():
        missing(f"the optional test data ../shared/data/{relative} is not there")
    return path


def program(name):
    """The full path of a program. Servers live in sbin, which a user's PATH often lacks."""
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"])
    found = shutil.which(name, path=search)
    if not found:
        missing(f"{name} is not installed")
    return found


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return missing(f"the Python package {name} is not installed")
