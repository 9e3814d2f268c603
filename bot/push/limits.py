"""Keeps within a push server's limits. The hosted one takes 250 messages a day, and 60 requests in a burst.

Withdrawing a parked copy costs a message too, so one is always kept back for each.
"""

from bot.push.ntfy import Quota

RINGS_EACH = 24  # parked for one reminder, so that a frequent one leaves room for the others
MOST_RINGS = 500  # that are looked at
FURTHEST_SECONDS = 14 * 86_400  # the server's own limit, three days unless changed, is found by asking
PACE_COUNT, PACE_SECONDS = 20, 120  # parked in that time; the server allows one request every five seconds
LIVE_SHARE = 0.2  # of a day's messages, kept for live rings and presses
IMPORTANT_SHARE = 0.1  # kept for important reminders that are set later in the day


def room_to_park(quota: Quota, parked: int, important: bool) -> int:
    kept = LIVE_SHARE if important else LIVE_SHARE + IMPORTANT_SHARE
    return max(0, int(quota.left - parked - kept * quota.limit) // 2)


def may_nudge(quota: Quota, parked: int) -> bool:
    return quota.left - parked > LIVE_SHARE * quota.limit / 2
