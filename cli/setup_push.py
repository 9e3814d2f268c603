"""The push step of `strix setup`."""

import asyncio
from dataclasses import replace

import click

from bot.push import checks, scope, store
from bot.push.topic import Topic
from cli.output import is_interactive
from cli.setup_prompts import save, tell
from core.errors import StrixError
from core.settings import Settings
from state.home import Home

WHY = "Push rings your phone through the ntfy app, even while this machine is off."
SKIPPED = "Skipped. Run `strix setup` in a terminal later, or put STRIX_NTFY_URL in .env."


def connect(home: Home) -> None:
    settings = home.settings if home.settings.ntfy_url else _choose(home.settings)
    while settings:
        try:
            return _try_out(home, settings)
        except StrixError as error:
            if not is_interactive() or settings is home.settings:
                raise
            tell(str(error))
            settings = _choose(home.settings)
    return tell(SKIPPED)


def _choose(settings: Settings) -> Settings | None:
    tell(WHY)
    if not (is_interactive() and click.confirm("   Set it up?", default=False)):
        return None
    server = click.prompt("   ntfy server", checks.HOSTED).strip()
    token = ""
    if server != checks.HOSTED:
        token = click.prompt(
            "   Access token (hidden; Enter for none)", "", hide_input=True, show_default=False
        )
    address = checks.suggest(server if "://" in server else f"https://{server}")
    return replace(settings, ntfy_url=address, ntfy_token=token.strip() or settings.ntfy_token)


def _try_out(home: Home, settings: Settings) -> None:
    topic, words = Topic.of(settings), _ask_about_words(settings)
    if is_interactive():  # the address is a secret, so it stays out of a script's log
        _show(topic, checks.subscribe_link(settings))
    tell(asyncio.run(checks.examine(settings)))
    save(home, ntfy_url=settings.ntfy_url, ntfy_token=settings.ntfy_token, push_words=words)
    which = "All reminders" if scope.pushed(home) == "all" else "Only important reminders"
    tell(f"{which} ring there, with or without Discord. Choose otherwise under Set-up, after `strix open`.")
    if is_interactive():
        tell(f"To send a cue from the phone, POST `cue {store.cue_secret(home)} home` to {topic.replies.url}")


def _ask_about_words(settings: Settings) -> str:
    """The value for `push_words`; empty if it stays as it is."""
    if not settings.push_words:
        return ""
    tell(checks.WHO_SEES)
    if (
        is_interactive()
        and checks.is_hosted(settings.ntfy_url)
        and not settings.environ.get("STRIX_PUSH_WORDS")
    ):
        question = '   Send the words? If not, your phone shows only "Something is due"'
        return "true" if click.confirm(question, default=None) else "false"
    tell("To keep them back, set push_words = false.")
    return ""


def _show(topic: Topic, link: str) -> None:
    import segno

    tell("Install the ntfy app. On Android, scan this code; on an iPhone, add the topic by hand.")
    segno.make(link).terminal(compact=True, border=2)
    tell(f"{topic.url}  (keep it secret: whoever has it can read your reminders)")
    click.prompt("   Press Enter when you have subscribed", "", show_default=False)
