import an_absent_client
import pytest


@pytest.fixture
def client():
    return an_absent_client.connect()
