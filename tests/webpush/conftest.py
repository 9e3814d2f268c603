import pytest

from tests.web.conftest import owner as owner
from tests.web.conftest import stranger as stranger
from tests.webpush.relay import relaying


@pytest.fixture
async def relay(tmp_path, monkeypatch):
    async with relaying(tmp_path) as started:
        for name, value in started.env.items():
            monkeypatch.setenv(name, value)
        yield started
