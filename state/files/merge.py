"""Three-way merge by line. Unlike git's, it accepts changes on neighbouring lines, as lists get."""

from difflib import SequenceMatcher
from typing import NamedTuple


class Merged(NamedTuple):
    text: str
    clashed: bool  # both sides changed one line; `text` then has both versions, ours first


def merge(base: str, ours: str, theirs: str) -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(theirs if ours == base else ours, False)
    old = base.splitlines()
    our_gone, our_new = _changes(old, ours.splitlines())
    their_gone, their_new = _changes(old, theirs.splitlines())
    lines: list[str] = []
    clashed = False
    for at in range(len(old) + 1):
        mine, others = our_new.get(at, []), their_new.get(at, [])
        lines += mine + [line for line in others if line not in mine]
        if at in our_gone and at in their_gone:
            clashed = clashed or our_gone[at] != their_gone[at]
        elif at < len(old) and at not in our_gone and at not in their_gone:
            lines.append(old[at])
    return Merged("".join(f"{line}\n" for line in lines), clashed)


def _changes(old: list[str], new: list[str]) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """Each removed line with what took its place, and the lines added before each position."""
    gone: dict[int, list[str]] = {}
    added: dict[int, list[str]] = {}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            gone |= dict.fromkeys(range(start, end), new[new_start:new_end])
            added[start] = new[new_start:new_end]
    return gone, added
