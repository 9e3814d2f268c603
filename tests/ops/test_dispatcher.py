import asyncio
from types import SimpleNamespace

import pytest

from drill.stage import until
from workers.dispatcher import dispatch

pytestmark = pytest.mark.offline


@pytest.mark.parametrize("turns_of_the_loop", range(8))
async def test_a_stop_is_heard_just_as_the_bell_rings(home, turns_of_the_loop):
    home.ledger.execute("DELETE FROM wakes")
    home.ledger.bell.unlink(missing_ok=True)
    dispatching = asyncio.create_task(dispatch(SimpleNamespace(home=home), asyncio.Event()))
    await until(home.ledger.bell.exists)
    home.ledger.bell.write_bytes(b"!")
    for _ in range(turns_of_the_loop):
        await asyncio.sleep(0)
    dispatching.cancel()
    await asyncio.wait([dispatching], timeout=5)
    assert dispatching.cancelled()
