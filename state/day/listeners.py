"""The offer that answers "what now?" follows its task."""

from state.day import offers
from state.tasks import task_cards

task_cards.on_change.listen(offers.refresh)
