"""A post that has waited is worded afresh before any ring in it would go out late without a label."""

import pytest

from state.messaging import deliveries, posts
from state.reminders import firing

pytestmark = pytest.mark.offline


@pytest.fixture
def settings():
    return {"DISCORD_TOKEN": "for-tests", "DISCORD_OWNER_ID": "1"}


def test_a_late_ring_gives_no_more_time_to_one_that_shares_its_post(day):
    limit = day.home.settings.late_seconds
    day.remind("8:10am", "first")
    day.remind("8:30am", "second")
    day.now = day.instant("08:30") + limit - 1
    with posts.together(day.home):
        firing.ring_due(day.home)
    (post,) = deliveries.unsent(day.home)
    assert post.text.count("late:") == 1 and not deliveries.is_outdated(day.home, post)
    day.now += 2
    assert deliveries.is_outdated(day.home, post)
    deliveries.dissolve(day.home, post)
    posts.compose(day.home)
    (again,) = deliveries.unsent(day.home)
    assert again.text.count("late:") == 2 and not deliveries.is_outdated(day.home, again)
