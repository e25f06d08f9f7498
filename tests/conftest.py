import os
import subprocess

import pytest

# The tests read English, whatever the locale of whoever runs them.
for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LC_CTYPE"):
    os.environ.pop(name, None)
os.environ["LANG"] = "C.UTF-8"

pytest.register_assert_rewrite("support")

from support.broken import Desk  # noqa: E402
from support.cli import PROJECT  # noqa: E402
from support.fleet import Folder  # noqa: E402
from support.home import Home  # noqa: E402
from support.machine import Machine  # noqa: E402
from support.mirror import Mirror  # noqa: E402


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "root")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture
def mirror(tmp_path):
    return Mirror(tmp_path / "mirror")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def desk(home, tmp_path):
    return Desk(home, tmp_path)


@pytest.fixture(scope="session")
def faults(tmp_path_factory):
    built = tmp_path_factory.mktemp("doubles") / "file_faults.so"
    source = PROJECT / "tests/doubles/file_faults.c"
    subprocess.run(["gcc", "-shared", "-fPIC", "-w", "-o", built, source, "-ldl"], check=True)
    return str(built)
