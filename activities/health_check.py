"""The activity of the HealthCheck workflow."""

from activities import durable, runtime
from activities.durable import threaded_activity
from state.host import pulse


@threaded_activity
def mark_progress() -> None:
    """This is not async on purpose: it must need a free thread, as a reminder's step does."""
    writer = pulse.writer(runtime.home().run, "worker")
    writer.mark("activity")
    raise durable.waiting("Nothing is wrong. This step is tried again and again on purpose.", writer.interval)
