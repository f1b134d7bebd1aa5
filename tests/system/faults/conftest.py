import pytest

from system.faults.saboteur import Saboteur


@pytest.fixture(scope="session")
def saboteur():
    running = Saboteur()
    yield running
    running.close()
