"""Fits pieces of work into the free time of a day. It knows nothing of the ledger."""

import bisect
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

SLACK = 10 * 60  # between one thing and the next
GRID = 5 * 60  # slots start on such minutes

Span = tuple[float, float]


@dataclass(frozen=True)
class Piece:
    id: int
    seconds: float
    earliest: float = 0
    latest: float = math.inf  # it must have ended by then
    after: int | None = None  # the piece that must end before it starts
    pinned: float | None = None  # the start that the person chose


def fit(pieces: Sequence[Piece], busy: Iterable[Span], day: Span) -> dict[int, Span]:
    """Gives each piece in turn the first gap that holds it, and leaves out those that no gap holds.

    A piece must stand later in `pieces` than the one that it comes after. A pinned start is kept while it is free.
    """
    taken = sorted(busy)
    held: dict[int, Span] = {}
    for piece in pieces:
        if piece.pinned is not None and piece.pinned >= day[0]:
            span = (piece.pinned, piece.pinned + piece.seconds)
            if not any(start < span[1] and span[0] < end for start, end in taken):
                held[piece.id] = span
                bisect.insort(taken, span)
    placed: dict[int, Span] = {}
    for piece in pieces:
        ready = day[0] if piece.after is None else placed.get(piece.after, (0, math.inf))[1]
        if piece.id in held and held[piece.id][0] >= ready:
            placed[piece.id] = held[piece.id]
            continue
        if piece.id in held:
            taken.remove(held[piece.id])
        window = (max(ready, piece.earliest), min(day[1], piece.latest))
        if span := _first_gap(piece.seconds, taken, window):
            placed[piece.id] = span
            bisect.insort(taken, span)
    return placed


def on_grid(instant: float) -> float:
    return math.ceil(instant / GRID) * GRID


def _first_gap(seconds: float, taken: list[Span], window: Span) -> Span | None:
    if window[0] + seconds > window[1]:
        return None
    at = on_grid(window[0])
    for start, end in taken:
        if at + seconds + SLACK <= start:
            break
        at = max(at, on_grid(end + SLACK))
    return (at, at + seconds) if at + seconds <= window[1] else None
