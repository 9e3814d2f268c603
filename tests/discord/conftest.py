import pytest

from drill.fakes.discord import FakeDiscord
from state.home import Home


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake
        assert fake.world.refused == []
        assert fake.world.pings == []


@pytest.fixture
def home(tmp_path, discord):
    """Its settings are in .env, so that a test can change them while the bot runs."""
    settings = discord.env | {"STRIX_TIME_ZONE": "Europe/Berlin", "STRIX_QUIET_HOURS": "off"}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return Home.open(tmp_path, {})


@pytest.fixture
async def sender(home):
    from bot.discord.sending import DiscordSender

    sender = DiscordSender(home)
    yield sender
    await sender.close()


@pytest.fixture
def configure(home):
    from cli.setup_prompts import save

    return lambda **settings: save(home, **{name: str(value) for name, value in settings.items()})
