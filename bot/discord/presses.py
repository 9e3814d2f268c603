"""What a press on a button or a pick from a menu does. It changes its own message, and sends nothing new."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import discord

from bot.discord import controls, parts, store
from bot.discord.controls import Press
from bot.discord.interactions import in_time, is_from, outcome, redraw, request_of, say
from bot.discord.parts import Part
from bot.discord.splitting import LIMIT, length
from core.errors import BadInput
from state import commands
from state.commands import Reply, Request
from state.home import Home
from state.messaging import cards, deliveries, outbox


@dataclass(frozen=True)
class Redrawn:
    part: Part
    said: str = ""  # what the cards do not say themselves, such as a refusal


async def handle(home: Home, owner: int, interaction: discord.Interaction) -> None:
    presses, message = controls.pressed(cast(dict[str, Any], interaction.data or {})), interaction.message
    if not (presses and message and await is_from(interaction, owner)):
        return
    after = await in_time(
        interaction, partial(_act, request_of(home, interaction, "button"), presses, message)
    )
    content = controls.with_notes(after.part.text, after.part.cards, [after.said])
    fits = all(line.strip() in content for line in after.said.splitlines())
    await redraw(interaction, content if fits else after.part.content, after.part.view())
    if not fits:
        await say(interaction, after.said)


def _act(request: Request, presses: list[Press], message: discord.Message) -> Redrawn:
    home, name = request.home, presses[0].line.partition(" ")[0]
    # Picked together, they are undone together.
    each = [replace(request, key=f"{request.key}:{n}", batch=request.key) for n in range(len(presses))]
    replies = [outcome(partial(_run, one, press)) for one, press in zip(each, presses, strict=True)]
    unshown = [reply for reply in replies if not reply.shown]
    said = home.settings.clean("\n".join(reply.text for reply in unshown))
    offered = [card for reply in unshown for subject in reply.cards if (card := cards.get(home, subject))]
    if said and length(said) <= LIMIT and any(c.reads for c in commands.every() if c.name == name):
        return Redrawn(Part("", said, cards=offered))  # such as a list's next page
    if (sent := store.part_in(home, message.id)) and deliveries.get(home, sent.post):
        _keep_on_post(request, sent, unshown, said)
        offered = []
    part = _as_posted(home, message.id) or _as_answered(home, message)
    return Redrawn(
        replace(part, cards=[*part.cards, *(card for card in offered if card not in part.cards)]), said
    )


def _keep_on_post(request: Request, sent: store.SentPart, replies: list[Reply], said: str) -> None:
    """The worker redraws the post whenever a card on it changes, so the answer to a press must be a card too.

    It replaces the last press's words and Undo, which would otherwise pile up. One that did nothing, such as a
    double tap, leaves that Undo. Other new cards stay.
    """
    home, receipt = request.home, f"{cards.RECEIPT}{sent.message}"
    undos = [card for reply in replies if reply.undo and (card := cards.get(home, reply.undo))]
    added = [subject for reply in replies for subject in reply.cards if subject != reply.undo]
    with home.ledger.transaction():
        before = cards.get(home, receipt)
        if undos or added or (not before.buttons if before else said):
            cards.show(home, receipt, said, [button for card in undos for button in card.buttons], said)
            added += [] if before else [receipt]
        if added:
            outbox.note_shown(home, f"answer/{request.key}", request.channel, "", added, sent.post)


def _run(request: Request, press: Press) -> Reply:
    line = press.line
    if line.startswith("#"):
        card = cards.get(request.home, press.subject)
        line = next((b.line for b in (card.buttons if card else ()) if controls.mark(b.line) == line), "")
    if not line:
        raise BadInput("That button is no longer on offer.")
    return commands.run(request, line)


def _as_posted(home: Home, message: int) -> Part | None:
    sent = store.part_in(home, message)
    post = sent and deliveries.load(home, sent.post)
    if not (sent and post):
        return None
    return next((part for part in parts.plan(home, post, uploads=False) if part.name == sent.part), None)


def _as_answered(home: Home, message: discord.Message) -> Part:
    """A private answer in a server is no post, so only the message itself knows its cards."""
    current = [card for subject in controls.subjects_on(message) if (card := cards.get(home, subject))]
    text = next((card.text for card in current if card.text), controls.without_notes(message.content))
    return Part("", text, cards=current)
