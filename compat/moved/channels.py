"""Released names of Discord's own buttons and commands, which cards and the shared commands replaced."""

_NAMES = {
    "controls": "Action LATER Choice for_reminder for_digest for_approval read remaining",
    "interactions": "attempt",
    "slash": "remind reminders today quiet stop show_status why retry budget COMMANDS",
    "upkeep": "TIDY_SECONDS retire_controls",
}
MOVED = {
    f"bot.discord.{module}:{name}": f"compat.retired.discord:{name}"
    for module, names in _NAMES.items()
    for name in names.split()
}
