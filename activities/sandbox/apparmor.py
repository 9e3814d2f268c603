"""Since 24.04, Ubuntu lets a program make a user namespace only if its AppArmor profile says so."""

from contextlib import suppress
from pathlib import Path

RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
PROFILE = "/etc/apparmor.d/strix-bwrap"


def advice(program: str) -> str | None:
    """How to let `program` through, if AppArmor is what stops it."""
    with suppress(OSError):
        if RESTRICTION.read_text().strip() == "1":
            return (
                f"AppArmor restricts user namespaces on this machine. Save this as {PROFILE}:\n\n"
                "abi <abi/4.0>,\n"
                "include <tunables/global>\n"
                f'profile strix-bwrap "{Path(program).resolve()}" flags=(unconfined) {{\n'
                "  userns,\n"
                "}\n\n"
                f"Then run `sudo apparmor_parser -r {PROFILE}`."
            )
    return None
