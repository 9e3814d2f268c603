"""Tells the formats apart by what is in the file, since its name may have changed."""

import re
import unicodedata
from zoneinfo import ZoneInfo

from core.errors import BadInput
from core.text import decode, one_line
from state.transfer.importing.todos import google, tables, ticktick, todoist
from state.transfer.importing.todos.export import Export

LARGEST_FILE = 20 * 2**20
KNOWN = "Strix reads a Todoist or TickTick CSV, Google's Tasks.json, and to-dos in an .ics."


def read(name: str, data: bytes, zone: ZoneInfo) -> Export:
    if len(data) > LARGEST_FILE:
        raise BadInput(f"{one_line(name)} is over {LARGEST_FILE // 2**20} MB, the most for one import.")
    if data.startswith(b"PK\x03\x04"):
        raise BadInput(f"{one_line(name)} is a zip or a workbook. Unpack it, or save it as CSV. {KNOWN}")
    text = unicodedata.normalize("NFC", decode(data))
    if not text.strip():
        raise BadInput(f"{one_line(name)} is empty.")
    if table := tables.find(text, todoist.COLUMNS):
        return todoist.read(table, name, zone)
    if table := tables.find(text, ticktick.COLUMNS):
        return ticktick.read(table, zone)
    if text.lstrip().startswith(("{", "[")):
        return google.read(text, zone)
    if re.search(r"(?im)^BEGIN:V(?:CALENDAR|TODO)", text):
        from state.transfer.importing.todos import ical  # its library is slow to load

        return ical.read(text)
    raise BadInput(f"{one_line(name)} is not an export that Strix knows. {KNOWN}")
