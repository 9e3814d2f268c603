"""Recall by meaning, when `embedding_model` is set. Without it, nothing here loads a library."""

import heapq
import json
import math
import threading
import time
from typing import TYPE_CHECKING

from core.errors import StrixError
from state.home import Home
from state.memory.recall.index import Index
from state.memory.recall.ranking import Scope
from state.memory.recall.refresh import Progress

if TYPE_CHECKING:
    from state.memory.recall.vectors import Model, Vector

LEAST_SIMILARITY = 0.25
WHILE_WAITING = 1_000  # items embedded before a search answers; the background does the rest
_BATCH = 64
_RETRY_SECONDS = 600

_models: "dict[str, Model]" = {}
_failures: dict[str, tuple[float, str]] = {}
_loading = threading.Lock()


def model_of(home: Home) -> "Model | None":
    """None when no model is set. The first call may download it."""
    if not (name := home.settings.embedding_model):
        return None
    with _loading:
        if name not in _models:
            failed, cause = _failures.get(name, (-math.inf, ""))
            if time.monotonic() - failed < _RETRY_SECONDS:
                raise StrixError(cause)
            try:
                _models[name] = _load(name)
            except StrixError as error:
                _failures[name] = (time.monotonic(), str(error))
                raise
        return _models[name]


def _load(name: str) -> "Model":
    try:
        from state.memory.recall.vectors import Model

        return Model(name)
    except ImportError as error:
        raise StrixError(
            "embedding_model is set, but its libraries are missing, so recall goes by words alone. "
            "In Strix's checkout, run: .venv/bin/pip install '.[embeddings]'"
        ) from error
    except Exception as error:  # the hub's client and the runtime each have errors of their own
        raise StrixError(
            f"The embedding model {name} cannot be loaded, so recall goes by words alone: {error}"
        ) from error


def pending(index: Index) -> int:
    """About how many items have no vector yet."""
    same = index.fact("model", "") == index.home.settings.embedding_model
    return (index.value("SELECT max(id) FROM items") or 0) - (index.fact("embedded") if same else 0)


def embed_pending(index: Index, most: float = math.inf, progress: Progress | None = None) -> None:
    if (model := model_of(index.home)) is None:
        return
    if index.fact("model", "") != model.name:
        with index.writing(), index.transaction():
            index.all("DELETE FROM vectors")
            index.note("model", model.name)
            index.note("embedded", 0)
            index.note("vectors_since", time.time_ns())
    total, done = pending(index), 0
    sql = "SELECT id, text FROM items WHERE id > ? ORDER BY id LIMIT ?"
    while done < most and (rows := index.all(sql, index.fact("embedded"), _BATCH)):
        packed = model.pack([text for _, text in rows])
        with index.writing(), index.transaction():
            for (id, _), (signs, vector) in zip(rows, packed, strict=True):
                index.all("REPLACE INTO vectors SELECT id, ?, ? FROM items WHERE id = ?", signs, vector, id)
            index.note("embedded", max(rows[-1][0], index.fact("embedded")))
        done += len(rows)
        if progress:
            progress(min(done, total), total)


def of_query(index: Index, text: str, *, load: bool) -> "tuple[Model, Vector] | None":
    """Without `load` it is None until the model is in memory, so that no turn waits for a download."""
    try:
        model = model_of(index.home) if load else _models.get(index.home.settings.embedding_model)
    except StrixError:
        return None
    return (model, model.embed_query(text)) if model and index.fact("model", "") == model.name else None


def close_to(index: Index, query: "tuple[Model, Vector] | None", count: int, scope: Scope) -> list[int]:
    """The ids of the nearest items, if they are near at all."""
    if query is None:
        return []
    among = index.among(scope.tags, scope.since, scope.until) if scope.tags or scope.has_period else None
    similar = cosines(index, query, query[0].nearest(index, query[1], count + len(scope.hidden), among))
    close = (id for id, value in similar.items() if value >= LEAST_SIMILARITY and id not in scope.hidden)
    return heapq.nlargest(count, close, key=similar.__getitem__)


def cosines(index: Index, query: "tuple[Model, Vector] | None", ids: list[int]) -> dict[int, float]:
    """The cosine with each of those items that has been embedded."""
    sql = "SELECT id, vector FROM vectors WHERE id IN (SELECT value FROM json_each(?))"
    return query[0].cosines(query[1], index.all(sql, json.dumps(ids))) if query else {}
