import pytest

from ascendbench.grading.session import Grader
from ascendbench.settings import load_settings


@pytest.fixture(scope="session")
def grader():
    """One warm grader with the default settings: starting one costs two imports of torch."""
    with Grader(load_settings()) as warm:
        yield warm
