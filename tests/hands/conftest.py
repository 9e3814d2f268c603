import pytest

from tests.support.hands import Turn, configure, new_home, serving


@pytest.fixture
def home(tmp_path):
    return new_home(tmp_path / "home")


@pytest.fixture
def turn(home):
    return Turn(home)


@pytest.fixture
async def site(home):
    """A server that the owner has allowed."""
    async with serving() as site:
        configure(home, STRIX_PRIVATE_HOSTS=f"127.0.0.1:{site.port}")
        yield site


@pytest.fixture
async def private():
    """A server on loopback that nobody has allowed."""
    async with serving() as site:
        site.pages["/"] = "text/plain", "private words"
        yield site
