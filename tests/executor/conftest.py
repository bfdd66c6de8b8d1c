import pytest
from on_executor import TARGET

from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached


@pytest.fixture(autouse=True, scope="module")
def card():
    with attached(device := Immediate(), TARGET):
        yield device
