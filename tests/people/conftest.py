import pytest

from tests.fingers import two_people


@pytest.fixture
def people(tmp_path, engine):
    return two_people(tmp_path / "vault", engine)
