"""The kinds of run, and all that differs between them."""

from dataclasses import dataclass
from typing import Literal

# A lane lets one turn work at a time. Work outside any turn has none.
Lane = Literal["conversation", "background", ""]
BACKGROUND_SHARE = 0.7  # the rest of the budget is kept for conversation
_WORK = (
    "They asked for the work below, and you are doing it now, in the background. Load the research skill if it fits. "
    "Save the full result as you go, in one file in state/research/ or state/drafts/, since steps and money are "
    "limited. End with one send_message: the answer in a few lines, with links to its sources. Code attaches the file."
)


@dataclass(frozen=True)
class Kind:
    workflow: str = "Turn"
    lane: Lane = "background"
    tries: int | None = 12  # of one model call in an outage; None waits however long it takes
    woken_by: str = "Something that you started earlier woke you."
    budget_share: float = BACKGROUND_SHARE  # it may call the model until this much of the cap is spent
    waits_for_budget: bool = True  # or else it ends
    recalls: bool = True  # older things that bear on it are put in its prompt
    journals: bool = True  # code writes an entry if the model wrote none
    tells_of_failure: bool = True  # or else its feature does
    # It takes the lane from a run of another kind, which waits after its present step.
    goes_first: bool = False
    shut_in: bool = False  # it sees one mail and no memory, and can only propose (activities/mail/shut_in.py)


KINDS = {
    "chat": Kind(lane="conversation", tries=None, woken_by="", budget_share=1),
    "perch": Kind("Perch", tries=6, woken_by="A perch tick woke you.", waits_for_budget=False, recalls=False),
    "job": Kind(woken_by="A job that you scheduled woke you."),
    "work": Kind(woken_by=_WORK, goes_first=True),
    "exec": Kind(woken_by="The owner started this task from a script."),
    "followup": Kind(),
    "summary": Kind(woken_by="It is time to condense what has happened.", recalls=False, journals=False),
    "watch": Kind(
        tries=6,
        woken_by="A page that they are watching changed.",
        waits_for_budget=False,
        recalls=False,
        tells_of_failure=False,
    ),
    "mail": Kind(tries=6, recalls=False, journals=False, tells_of_failure=False, shut_in=True),
    "command": Kind("Command", ""),
    "change": Kind("PrepareChange", ""),
    "backup": Kind("Backup", "", tells_of_failure=False),
}


def of(name: str) -> Kind:
    return KINDS.get(name) or Kind()
