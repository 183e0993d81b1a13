import pytest

from tests.capture.scripted_usb import ScriptedSensor


@pytest.fixture
def device(monkeypatch):
    return ScriptedSensor().install(monkeypatch)
