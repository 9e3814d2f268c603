"""The `strix` command. A command's module is imported only when it is used, to keep starts quick."""

import gc
import importlib
import sqlite3
import sys

import click

from core.errors import BadInput, StrixError
from core.text import for_shell, nearest, printable

DECLARED = "declared"  # state/ declares the command, and cli/declared.py derives the rest
# section: {command: (module, one line for --help)}. Any other module has a click command of the same name.
SECTIONS = {
    "Running": {
        "run": ("run", "Start and supervise everything"),
        "worker": ("run", "Run only the worker"),
        "bot": ("run", "Run only Discord and HTTP"),
        "setup": ("setup", "Connect the model and Discord"),
        "service": ("service", "Keep Strix running as a user service"),
        "deploy": ("deploy", "Update Strix, and roll back if it is unwell"),
    },
    "Talking": {
        "chat": ("chat", "Chat in the terminal"),
        "say": ("chat", "Send one message and print the replies"),
        "open": ("web", "Open the web app"),
        "approvals": ("approvals", "List actions that wait for your consent"),
        "approve": (DECLARED, "Consent to an action"),
        "deny": (DECLARED, "Refuse an action"),
        "allowed": ("allowed", "List or change what is always allowed"),
        "mcp": ("mcp", "Offer memory and reminders to your other agents"),
    },
    "The day": {
        "today": ("today", "List all that is open or still to come today"),
        "capture": ("capture", "Keep a thought, as a reminder if it has a time"),
        "now": ("tasks", "Show the one thing to do next"),
        "task": (DECLARED, "Add a task"),
        "tasks": ("tasks", "List open tasks"),
        "projects": (DECLARED, "List each project with its next action"),
        "list": (DECLARED, "Show a named list, add to it, or tick it"),
        "lists": (DECLARED, "List your named lists"),
        "share": (DECLARED, "Open one list to another Discord user"),
        "unshare": (DECLARED, "Close a shared list to its guests"),
        "plan": (DECLARED, "Show the day's plan, or have it sent each morning"),
        "replan": ("replan", "Fit the day's tasks into the time that is left"),
        "fresh-start": (DECLARED, "Set old reminders and plans aside, after a lapse"),
        "review": ("tasks", "Keep or let go of a few old tasks"),
        "focus": ("timed", "Start a focus session"),
        "next": (DECLARED, "Go on to a routine's next step"),
        "routine": ("timed", "Walk through a routine, a step at a time"),
        "event": (DECLARED, "Add an appointment"),
        "agenda": ("calendars", "List calendar events"),
        "calendar": ("calendars", "Add, remove or read calendars"),
        "mail": ("mail", "Add, remove or read a mail folder"),
        "proposals": (DECLARED, "List what your mail suggests"),
        "accept": (DECLARED, "Accept a proposal"),
        "watch": ("timed", "Be told when a page changes"),
        "watches": ("watches", "List watched pages"),
        "cue": (DECLARED, "Say that something happened, such as getting home"),
    },
    "Reminders and jobs": {
        "remind": ("timed", "Set a reminder"),
        "reminders": ("reminders", "List open reminders"),
        "done": (DECLARED, "Mark a reminder done"),
        "snooze": (DECLARED, "Have a reminder come again later"),
        "drop": (DECLARED, "Drop a reminder, with its repeats"),
        "edit": (DECLARED, "Change a reminder, task or appointment"),
        "skip": (DECLARED, "Leave a repeat out, this time only"),
        "pause": (DECLARED, "Leave a repeat out until a date"),
        "undo": (DECLARED, "Take back the last change"),
        "quiet": (DECLARED, "Hold all but important reminders for a while"),
        "when": ("when", "Show what a time phrase or cron line means"),
        "jobs": ("jobs", "List jobs, or remove one"),
        "perch": ("runs", "Run one perch tick now"),
    },
    "The record": {
        "log": (DECLARED, "Log a medicine, or anything else that you track"),
        "track": (DECLARED, "Make or change a tracker: its gap, stock and refill"),
        "trackers": (DECLARED, "List trackers, with the last and the next time"),
        "record": (DECLARED, "Show what happened to a tracker or reminder"),
        "correct": (DECLARED, "Correct an entry of the record"),
        "travel": (DECLARED, "Change your time zone, for good or for a trip"),
    },
    "Looking inside": {
        "status": ("status", "Show health, what is next and what is stuck"),
        "runs": ("runs", "List runs"),
        "why": (DECLARED, "Tell the story of a run, reminder or job"),
        "retry": ("runs", "Carry a failed run on from its failed step"),
        "usage": ("usage", "Chart what the model cost"),
        "budget": (DECLARED, "Show or raise today's spending cap"),
        "doctor": ("doctor", "Check each dependency and setting"),
        "commands": ("listing", "List every command, also those not shown here"),
        "eval": ("evaluate", "Measure how well a model helps"),
        "drill": ("drill", "Test the promises under crashes"),
    },
    "Memory": {
        "recall": ("memory", "Search memory"),
        "forget": ("memory", "Remove a fact from memory"),
        "memory": ("memory", "Show or undo what Strix changed"),
        "import": ("transfer", "Bring in another app's to-dos, or an assistant's home"),
        "backup": ("transfer", "Write the home to one archive"),
        "backups": ("transfer", "List the automatic backups"),
        "restore": ("transfer", "Bring a home back from an archive"),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module, _ = COMMANDS.get(cmd_name, (DECLARED, ""))
        if module == DECLARED:
            return _declared(ctx, cmd_name)
        members = vars(importlib.import_module(f"cli.{module}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, line) for name, (_, line) in section.items()])


def _declared(ctx: click.Context, name: str) -> click.Command:
    from cli import declared
    from state import commands

    if not commands.variants(name):
        close = nearest(name, {command.name for command in commands.every()} | COMMANDS.keys())
        ctx.fail(f"No such command {name!r}." + (f" Did you mean {close}?" if close else ""))
    return declared.build(name)


@click.group(
    cls=LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="durable-strix", prog_name="strix")
@click.pass_context
def strix(ctx: click.Context) -> None:
    """An ambient assistant that loses nothing. With no command: start, and open the chat."""
    if not gc.isenabled():  # the command is imported by now; see `main`
        gc.freeze()
        gc.enable()
    if ctx.invoked_subcommand is None:
        importlib.import_module("cli.run").default(ctx)


def _worded(error: StrixError) -> str:
    hint = f"`{error.listed_by}` lists them." if error.listed_by else error.hint
    return f"{error.plain} {for_shell(hint)}" if hint else error.plain


def main() -> None:
    gc.disable()  # imports make many objects and no garbage, so collecting meanwhile only costs time
    try:
        strix(prog_name="strix")
    except StrixError as error:
        click.echo(printable(f"strix: {_worded(error)}"), err=True)
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except (OverflowError, UnicodeEncodeError) as error:
        cause = (
            "A number or a date is too large" if isinstance(error, OverflowError) else "A text is not UTF-8"
        )
        click.echo(f"strix: {cause}.", err=True)
        sys.exit(2)
    except (sqlite3.DatabaseError, OSError) as error:
        from state.home import Home
        from state.transfer import repair

        if (cause := repair.explain(Home(), error)) is None:
            raise
        click.echo(f"strix: {cause}", err=True)
        sys.exit(1)
    finally:
        gc.enable()
