"""No ledger call blocks an event loop. Every test checks that; this one shows that the check can fail."""

import asyncio

from tests.support import blocking


async def test_the_check_sees_a_call_on_the_loop_and_not_one_in_a_thread(
    home, ledger_calls_on_a_loop, monkeypatch
):
    async def careless():
        home.ledger.get("zone")

    monkeypatch.setattr(blocking, "SERVING", ("tests/health/",))
    await asyncio.to_thread(home.ledger.get, "zone")
    assert not ledger_calls_on_a_loop
    await careless()
    assert (
        ledger_calls_on_a_loop.pop()
        == f"tests/health/test_event_loops.py:{careless.__code__.co_firstlineno + 1}"
    )
