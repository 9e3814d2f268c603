"""`--quick` keeps the tests that need no server or browser. A new test is sorted by what it asks for."""

import inspect

# The fixtures that start a server or a browser, real or fake. One that uses any of these counts too.
SERVERS = {"temporal", "stage", "letta_url", "model", "discord", "site", "server", "phone", "owner", "relay"}
LEDGERS = {"home", "make_home"}


def is_quick(item):
    """One that is async or runs the real command may start anything, so it counts only if it is marked `offline`."""
    fixtures = set(item.fixturenames)
    if item.get_closest_marker("slow") or fixtures & SERVERS:
        return False
    if "cli" in fixtures or inspect.iscoroutinefunction(item.function) or not fixtures & LEDGERS:
        return item.get_closest_marker("offline") is not None
    return True


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only tests that need no server or browser")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)
