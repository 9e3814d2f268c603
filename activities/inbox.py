"""The Inbox's watch over plain requests for a reminder, which a slow model must not delay."""

from activities import loops, runtime
from activities.durable import threaded_activity
from core.payloads import NextWake, Subject
from state.intake import rescue
from state.messaging import messages

loops.declare(
    loops.Loop(
        "Inbox",
        unfinished=lambda home: [""],
        overdue=lambda home, cutoff: [
            "" for m in messages.to_rescue(home)[:1] if (m.rescue_at or 0) < cutoff
        ],
        stalled=lambda home: [""] if messages.oldest_waiting(home) else [],
    )
)


@threaded_activity
def rescue_requests(inbox: Subject) -> NextWake:
    at = rescue.when_slow(runtime.home())
    waiting = "Code sets a reminder then, unless the model has." if at else "Waiting for messages."
    return NextWake(details=waiting, at=at)
