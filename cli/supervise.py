"""What `strix run` becomes once it has made its plan: a fresh interpreter without the settings' libraries."""

import json
import os
import signal
import sys
from pathlib import Path

from workers.supervisor import RELOAD, Supervisor
from workers.supervisor_child import Child

PLAN = "STRIX_SUPERVISOR_PLAN"


def main() -> int:
    plan = json.loads(os.environ.pop(PLAN))
    os.set_inheritable(plan["lock"], False)
    children = [Child(**fields) for fields in plan["children"]]
    supervisor = Supervisor(
        Path(plan["run"]),
        children,
        plan["secrets"],
        stall_seconds=plan["stall_seconds"],
        temporal=plan["temporal"],
    )
    status = supervisor.supervise()
    if supervisor.ending == RELOAD:
        signal.signal(RELOAD, signal.SIG_IGN)  # until the next supervisor listens, it would be fatal
        os.execv(plan["again"][0], plan["again"])
    if supervisor.has_chat:
        print(
            "Strix has stopped, and reminders wait for its next start. To keep it on: strix service install"
        )
    return status


if __name__ == "__main__":
    sys.exit(main())
