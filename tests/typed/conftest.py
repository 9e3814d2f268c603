import pytest

from tests.reminders.conftest import day as day


@pytest.fixture
def settings():
    return {"ANTHROPIC_API_KEY": "sk-ant-for-tests"}
