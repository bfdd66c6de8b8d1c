import compileall
import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from caches import PINNED, new_cache
from filelock import FileLock
from later_installations import install
from project_copy import Project

from ascendbench import paths
from ascendbench.grading.session import Grader
from ascendbench.settings import load_settings


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        # Under PYTHONDONTWRITEBYTECODE, each of the tests' many processes would compile the package again.
        compileall.compile_dir(paths.PACKAGE, quiet=1)
        folder = new_cache(Path(tempfile.mkdtemp(prefix="tests-cache-")))
        os.environ["TAB_CACHE"] = str(folder)
        config.add_cleanup(lambda: shutil.rmtree(folder))


@pytest.fixture(scope="session")
def grader():
    """One warm grader with the default settings: starting one costs two imports of torch."""
    with Grader(load_settings()) as warm:
        yield warm


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """Gives the folder of a stand-in for a later release."""
    return functools.cache(lambda release: install(tmp_path_factory.mktemp("installation"), release))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """This test's own, with no result in it."""
    folder = new_cache(tmp_path / "cache", PINNED)
    monkeypatch.setenv("TAB_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory, request):
    """A project whose two ports have been graded, shortlisted and measured. No test may change it.

    The first worker that needs it builds it for all.
    """
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if hasattr(request.config, "workerinput") else own
    root, printed = shared / "built/a project", shared / "built/printed.txt"
    with FileLock(shared / "built.lock"):
        if not printed.exists():
            shutil.rmtree(root, ignore_errors=True)
            project = Project(root).add_ports()
            first_output = project.build("profile")
            project.build()
            printed.write_text(first_output, "utf-8")
    project = Project(root)
    project.first_output = printed.read_text("utf-8")
    return project


@pytest.fixture
def project(built, tmp_path):
    """This test's own copy of it."""
    yield Project(tmp_path / "a copy", built)
    shutil.rmtree(tmp_path / "a copy")
