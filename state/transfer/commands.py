"""Reading the messages that fell into a gap in the records."""

from state.commands import Reply, Request, command
from state.messaging import missed
from state.runs import runs

MOST_READ = 200
PROMPT = """Part of your records was lost. The owner wrote the messages below during that gap, and has now asked you \
to read them. You probably answered each at the time, so do not answer them again, and repeat no command, post or \
other action. Compare them with the reminders, tasks and notes that you have now. Store again only what is missing \
and still lies ahead, counting each time from when its message was written. Then say in one short message what you \
set again, and ask about anything that is unclear."""


@command("catch-up", words=r"catch[ -]up", final=True, consents=True)
def catch_up(request: Request) -> Reply | None:
    """Have the agent read the messages that fell into a gap in the records, as after a restore."""
    home = request.home
    if not (found := missed.take(home)[-MOST_READ:]):
        return None
    prompt = "\n".join([PROMPT, *(missed.line(home, message, 1000) for message in found)])
    untrusted = any(message.untrusted for message in found)
    runs.start(
        home, "followup", f"missed-{found[-1].id}", "Read missed messages", prompt=prompt, untrusted=untrusted
    )
    return Reply("I am reading them.", shown=True)
