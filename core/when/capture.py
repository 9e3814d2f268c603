"""Reads a typed line as a reminder or a task, with no model. What has more than one reading is a doubt."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

from core.when.asking import ASK, NO_REQUEST, POLITE, SENTENCE_END, THANKS, default_text
from core.when.finding import BEFORE_A_NAME, Found, find_times, masked, read_time, says_more
from core.when.model import When
from core.when.reading import WAIT_OR_CLOCK, in_other_half
from core.when.slips import respelt
from core.when.words import MONTH, WEEKDAY, plain

LONGEST = 400
_DUE = r"(?i)\b(?:(?:is |are )?due|deadline(?: is)?|no later than):? $"
# After these, a time may belong to the errand and not to the reminder: "a table for 7pm", "ask if Sam is free at 3".
_OWNED = (
    r"(?i)\b(?:for|about|until|till?|before|after|from|to|since|of|the|my|a|or|not|than|next|last|every) $"
)
_CLAUSE = (
    r"(?i)\b(?:if|unless|when|whether|because|is|are|was|were|reschedule|(?:cancel|remind)\w*)\b"
    r"|\b(?:took|taken|had|drank|ate|did|met|woke|went|forgot|missed)\b"
    r"|\b(?:no|not|never|skip|don['’]?t|can['’]?t|won['’]?t)\b(?! forget)"
)
# Before a noun, these endings may be no time: "look at 3 flats", "the Sunday roast", "weekly report".
_OPEN_END = (
    rf"(?:at \d+|\dth|^(?:on )?{WEEKDAY}(?: \w+ing| night)?|^every \w+|^(?:jan|apr|may|jun) \d+"
    r"|^\d+:\d+|\d-\d+|\b[ecmp]t)$"
)
_NOUN = r"(?i) (?!(?:with|about|re|to|for|in|on|at|and|then|so|if|before|after|please|pls)\b)\w"
# As typed, these are as likely a verse, a score, a price, a temperature or a word.
_WEAK = (
    r"(?i)^(?:\d+:\d[1-46-9]|\d+/\d+|(?:on |at )?\d+-\d+|at (?:\d{3,}|1[3-9]|2\d)|sat|sun|wed|(?-i:\d+ may))$"
    r"|^\d+\.\d\d (?![ap]\.?m)|\b(?:lunch|christmas|halloween)$|\b(?:5|10|20) to \d|\b(?:day|week)s later"
    rf"|^{WEEKDAY}\w*s$|^(?:from )?{WEEKDAY}\w*(?: ?[-–] ?| to ){WEEKDAY}\w*$"
)
# After a time, these take it back or add to it: "at 3 or 4", "at 8 and 10", "at 8 for a week", "1 Jan 9999".
_GOES_ON = (
    r"(?i) (?:is|was|or)\b|(?:,|,? (?:and|&|then|no|not)) \d\d?(?![\w./])| \d{4,}$"
    r"| for (?:the next )?\w+ (?:day|week|month)s?$"
)
# Before "by 5" or "from 3 to 4", these make it an amount, or a time that no longer holds.
_CHANGES = r"(?i)\b(?:move|change|increase|reduce|raise|lower|cut|divide|multiply)\b"
_CONDITION = r"(?i)\W*(?:if|when|whenever|(?:every|each|any) ?time|from now on|in (?:the )?future)\b"
_LENGTH = r"(?i)(?:[\d.]+|an?|half an)[ -]?(?:[smh]|secs?|seconds?|mins?|minutes?|hrs?|hours?)\b(?! before)"
_REPORT = (
    r"(?i)(?:(?:ok|okay|so|oh|yes|well|at|this \w+|\d\S*+),? )*(?:i(?:['’]ve| have)? )?(?:just |already )?"
    r"(?:took|taken|drank|swallowed|injected|used my|had(?! to| better| best))\b"
    rf"|(?!get |.*\b(?:tomorrow|{WEEKDAY}))(?:\w+ ){{1,3}}(?<!be )taken (?:at|around|about|this|\d)"
)
IS_REPORT = "It seems to say what you took or had, and nothing is logged yet."
_HALVES = {
    "morning": r"(?i)\b(?:morning|breakfast|flight)\b",
    "evening": r"(?i)\b(?:evening|night|dinner|supper|bed|bedtime|sleep|lights out"
    r"|drinks|pub|party|movie|film|cinema|concert)\b",
}


@dataclass(frozen=True)
class Thing:
    kind: Literal["reminder", "task"]
    text: str  # the person's words, less the time and the asking words
    when: When | None  # a reminder's time or repeat, or a task's deadline


@dataclass(frozen=True)
class Capture:
    readings: tuple[tuple[Thing, ...], ...]  # each reads the whole line; the one that rings earliest is first
    doubt: str = ""  # empty only if the first reading may be acted on without asking


def read_capture(line: str, now: float, zone: ZoneInfo) -> Capture:
    """For a box where "remind me" goes without saying. In a doubt, one reading is the plain task."""
    if not (line := line.strip()):
        return Capture((), "There are no words to keep.")
    if request := read_request(line, now, zone):
        return request
    task = (Thing("task", line, None),)
    if len(line) > LONGEST:
        return Capture((task,), "This is too long for me to look for a time in it.")
    read = _Line(" ".join(line.split()), now, zone).read()
    if re.match(_REPORT, line):
        # Its time is likely past, and a ring with these words could bring a second dose.
        return Capture((task, *(read.readings if read else ())), IS_REPORT)
    if read is None:
        return Capture((task,))
    doubt = read.doubt or ("It has several lines, and one holds a time." if "\n" in line else "")
    return Capture((*read.readings, task), doubt) if doubt else read


def read_request(message: str, now: float, zone: ZoneInfo) -> Capture | None:
    """For chat: None unless a sentence or a clause opens with plain asking words, after any politeness or time."""
    message = re.sub(r"[^\S\n]+", " ", message[: 20 * LONGEST]).strip()
    sentences = re.split(SENTENCE_END, message)
    asking = [sentence for sentence in sentences if re.search(ASK, sentence, re.I)]
    clauses = [clause for sentence in asking[:5] for clause in _clauses(sentence)]
    if not any(_request(clause.strip()[:LONGEST], now, zone) for clause in clauses):
        return None
    line = _request(re.sub(THANKS, "", message), now, zone) if len(message) <= LONGEST else None
    if not line or "\n" in message or re.search(SENTENCE_END, line.text):
        return Capture((), "It asks for a reminder, but says more than I can read safely.")
    return line.read() or Capture((), "It asks for a reminder, but I found no time in it.")


def _clauses(sentence: str) -> list[str]:
    """What follows a condition, or a lone word such as "no", is no plain request, and is left to the agent."""
    if re.match(_CONDITION, sentence):
        return [sentence]
    return [sentence, *re.split(r" \S+, ", sentence)[1:6]]


def _request(sentence: str, now: float, zone: ZoneInfo) -> "_Line | None":
    if not (ask := re.search(ASK, sentence, re.I)) or re.match(NO_REQUEST, sentence[ask.end() :], re.I):
        return None
    lead = re.sub(rf"(?i)^{POLITE}|\b{POLITE}$", "", sentence[: ask.start()]).strip(" ,:")
    if lead and not (read_time(lead, now, zone, False) or plain(lead) in ("later", "next week")):
        return None
    rest = re.sub(r"(?i)^[ ,:]*(?:please |pls )?", "", sentence[ask.end() :])
    # Straight after the asking words, a number can only be a time: "remind me 2h", "an alarm for 7".
    if re.match(_LENGTH, rest) and not re.match(WAIT_OR_CLOCK, rest):
        rest = f"in {rest}"
    elif re.search(r"(?i)alarm|reminder for", ask[0]) and rest[:1].isdigit():
        rest = f"at {rest}"
    return _Line(f"{lead} {rest}".strip(), now, zone, ask[0] + (ask["timer"] or ""))


def _is_zone(place: str) -> bool:
    return any(zone.rpartition("/")[2] == place.replace(" ", "_") for zone in available_timezones())


def _rings(readings: Iterable[tuple[Thing, ...]]) -> tuple[tuple[float, bool], ...]:
    whens = [thing.when for reading in readings for thing in reading]
    return tuple((when.first, when.repeats) for when in whens if when)


@dataclass(frozen=True)
class _Line:
    text: str
    now: float
    zone: ZoneInfo
    ask: str = ""  # the asking words, which have been taken out of `text`

    @property
    def waking(self) -> bool:
        return bool(re.search(r"(?i)\b(?:wake|alarm|get up)\b", f"{self.ask} {self.text}"))

    def read(self) -> Capture | None:
        """None if nothing in it seems to be a time. What a misspelt word may mean is offered, never set."""
        typed, text = self._as_typed(), respelt(self.text)
        meant = replace(self, text=text)._as_typed() if text != self.text else None
        if not meant or (typed and _rings(meant.readings) == _rings(typed.readings)):
            return typed
        readings = {_rings([one]): one for one in [*(typed.readings if typed else ()), *meant.readings]}
        return Capture(tuple(readings[rings] for rings in sorted(readings)), f'It may mean "{text}".')

    def _as_typed(self) -> Capture | None:
        times = find_times(masked(self.text), self.now, self.zone, self.waking)
        if not times:
            if says_more(masked(self.text), None) or re.search(rf"(?i){ASK}|\d:\d\d|\balarm \d", self.text):
                return Capture((), "It seems to hold a time, but I cannot read one.")
            return None
        first, *others = times
        if self._is_settled(first, others):
            return self._at(first, [first], settled=True)
        if not others:
            return self._at(first, times)
        if not (joined := self._joined(times)):
            return self._several(times)
        if self._opens(first) and first.has_clock:  # "remind me at 9pm to bring the kit tomorrow"
            return self._at(replace(first, readings=[*first.readings, *joined.readings]), [first])
        return self._at(joined, times)

    def _opens(self, time: Found) -> bool:
        """Whether it stands between the asking words and the errand."""
        linked = re.match(r"(?i),? (?:to|about|that) ", self.text[time.end :])
        return bool(self.ask and time.start == 0 and linked)

    def _is_settled(self, first: Found, others: list[Found]) -> bool:
        """Whether the later times are the errand's, as in "remind me at 3 to leave for the vet at 4"."""

        def is_errands(other: Found) -> bool:
            between = self.text[first.end : other.start]
            if re.search(r"(?i)\b(?:for|about)(?: the| my)? $", between):
                return True
            listed = re.search(r"(?i)\b(?:and|then|or|but|again)\b|[,;]", between)
            return self._opens(first) and other.has_clock and not listed

        repeats = any(when.repeats for other in others for when in other.readings)
        sure = self._opens(first) or not self._doubt_about(first)
        return bool(others) and first.has_clock and sure and not repeats and all(map(is_errands, others))

    def _joined(self, times: list[Found]) -> Found | None:
        """A day and a clock that stand apart, as one time."""
        between = self.text[times[0].end : times[-1].start]
        if sum(time.has_clock for time in times) > 1 or re.search(r"(?i)\b(?:and|then|or|book)\b|;", between):
            return None
        phrase = " ".join(time.phrase for time in sorted(times, key=lambda time: time.has_clock))
        read = read_time(phrase, self.now, self.zone, self.waking)
        return Found(times[0].start, times[-1].end, phrase, *read) if read else None

    def _several(self, times: list[Found]) -> Capture:
        """Each time rings for its own part of the line, or for the whole line if it has no parts."""
        parts = re.split(r"(?i),? (?:and then|and|then) |[,;] ", self.text)
        reads = [replace(self, text=part).read() for part in parts] if len(parts) == len(times) else []
        things = [read.readings[0][0] for read in reads if read and read.readings and not read.doubt]
        if len(things) != len(times) or not all(thing.when for thing in things):
            things = [Thing("reminder", self._whole(), time.readings[0]) for time in times if time.readings]
        things.sort(key=lambda thing: thing.when.first if thing.when else 0)
        return Capture((tuple(things),) if things else (), "It names more than one time.")

    def _at(self, time: Found, pieces: list[Found], settled: bool = False) -> Capture:
        kind, due = "reminder", re.search(_DUE, self.text[: pieces[0].start])
        is_due = not self.ask and (due or re.match(r"(?i)by\b", time.phrase))
        if is_due and (deadline := self._deadline(time)):
            first = replace(pieces[0], start=due.start()) if due else pieces[0]
            kind, time, pieces = "task", deadline, [first, *pieces[1:]]
        text = self._without(self.text, pieces)
        doubt = "" if settled else self._doubt(time, pieces)
        others = self._other_readings(time, pieces, text)
        if doubt:
            text = self._without(self.text, pieces[:1]) if self._opens(pieces[0]) else self._whole()
        elif others:
            doubt = f'"{time.phrase}" could be another time of day.'
        elif re.fullmatch(r"(?i)(?:it|this|that|again|instead)?", text) and not default_text(self.ask):
            doubt = "It does not say what the reminder is for."
        readings = {when.first: when for when in [*others, *time.readings]}
        text = text or default_text(self.ask) or "Reminder"
        things = tuple((Thing(kind, text, readings[at]),) for at in sorted(readings))
        return Capture(things, time.doubt or doubt)

    def _deadline(self, time: Found) -> Found | None:
        """A day with no time lasts to its end. None for a repeat, since a task is done once."""
        if any(when.repeats for when in time.readings):
            return None
        read = None if time.has_clock else read_time(f"{time.phrase} at 23:59", self.now, self.zone, False)
        return replace(time, readings=read[0], doubt=read[1]) if read else time

    def _doubt(self, time: Found, pieces: list[Found]) -> str:
        if doubt := next(filter(None, map(self._doubt_about, pieces)), ""):
            return doubt
        if self._number_beside(pieces[0]):
            return f'The number beside "{pieces[0].phrase}" may be part of the time.'
        if says_more(self._without(masked(self.text), pieces), time):
            return f'It seems to say more about the time than "{time.phrase}".'
        return ""

    def _doubt_about(self, piece: Found) -> str:
        line, words = masked(self.text), plain(piece.phrase)
        before, after = line[: piece.start], line[piece.end :]
        clause = re.search(_CLAUSE, before) and not re.match(r"in \d|every", words)
        moved = re.search(_CHANGES, before) and re.match(r"(?i)from|by [\d.]+$", piece.phrase)
        if re.search(_OWNED, before) or clause or moved or re.match(_GOES_ON, after):
            return f'"{piece.phrase}" may be part of the errand, and not the time to ring.'
        place = re.match(r" \(?([A-Z]\w+(?: [A-Z]\w+)?)", after)
        if piece.has_clock and place and _is_zone(place[1]):
            return f'"{piece.phrase}" may be on the clock of {place[1]}.'
        name = re.search(rf"(?i)\b{BEFORE_A_NAME} $", before) and re.fullmatch(rf"{MONTH} \d+", words)
        topic = piece.phrase.lower().startswith("about")  # "about 7pm dinner"
        open_end = re.search(_OPEN_END, words) and (before or piece.phrase.endswith("ly"))
        if name or ((topic or open_end) and re.match(_NOUN, after)) or re.search(_WEAK, piece.phrase):
            return f'I am not sure that "{piece.phrase}" is the time to ring.'
        return ""

    def _number_beside(self, piece: Found) -> str:
        line, number = masked(self.text), r"(?:[0-2]?\d|3[01])(?:[.-]\d\d?|[0-5][05])?(?:ish)?"
        before = re.search(rf"(?<!\S)({number}) (?:(?:to|and|or|-) )?$", line[: piece.start])
        found = before or (not piece.has_clock and re.match(rf",? ({number})(?![\w-])", line[piece.end :]))
        return found[1] if found else ""

    def _other_readings(self, time: Found, pieces: list[Found], text: str) -> list[When]:
        """Those that the rest of the line suggests: "dinner friday at 7", "dentist tomorrow 3"."""
        if not time.has_clock and (number := self._number_beside(pieces[0])):
            read = read_time(f"{time.phrase} at {number}", self.now, self.zone, self.waking)
            return read[0] if read else []
        if len(time.readings) > 1:
            return []
        halves = [half for half, words in _HALVES.items() if re.search(words, text)]
        others = (in_other_half(when, half, self.now, self.zone) for when in time.readings for half in halves)
        return [when for when in others if when]

    def _whole(self) -> str:
        return self._without(self.text, [])

    def _without(self, line: str, pieces: list[Found]) -> str:
        for piece in reversed(pieces):
            before, after = line[: piece.start], line[piece.end :]
            if before.endswith("(") and after.startswith(")"):
                before, after = before[:-1], after[1:]
            after = after.lstrip(".") if piece.phrase.lower().endswith(".m") or not before else after
            line = before.rstrip(" ,-–—") + after if after.strip(" .!") else before.rstrip(" ,:-–—")
        line = re.sub(r"^[ ,:;]*(?:[-–—] )?", "", line)
        return re.sub(r"(?i)^(?:(?:to|about|abt|that|of|for) |timer$)", "", line) if self.ask else line
