"""The embedding model and the nearest-neighbour scan.

Only each vector's signs are held in memory (48 bytes for 384 dimensions). They pick a shortlist by Hamming
distance, which is then scored with the 8-bit vectors on disk.
"""

import threading
from pathlib import Path
from typing import Any

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from numpy.typing import NDArray

from state.host.programs import cache_dir
from state.memory.recall.index import Index

Vector = NDArray[Any]


class Model:
    def __init__(self, name: str) -> None:
        """`name` is one of fastembed's own, or a Hugging Face repository or folder with onnx/model.onnx."""
        self.name = name
        folder = Path(name).expanduser()
        if name.lower() not in {known["model"].lower() for known in TextEmbedding.list_supported_models()}:
            TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=384)
        self._model = TextEmbedding(
            name,
            cache_dir=str(cache_dir() / "models"),
            threads=1,
            specific_model_path=str(folder) if folder.is_absolute() and folder.is_dir() else None,
        )
        self._scanning = threading.Lock()
        self._loaded_from: object = None
        self._ids = np.zeros(0, np.int64)
        self._signs = np.zeros((0, 0), np.uint64)

    def embed_query(self, text: str) -> Vector:
        vector = np.asarray(next(iter(self._model.query_embed(text))), np.float32)
        return vector / np.linalg.norm(vector)

    def pack(self, texts: list[str]) -> list[tuple[bytes, bytes]]:
        # One at a time: a batch is padded to its longest text, which is slower on a CPU.
        vectors = (np.asarray(vector) for vector in self._model.passage_embed(texts, batch_size=1))
        return [
            (_signs(v).tobytes(), np.round(v * 127 / np.abs(v).max()).astype(np.int8).tobytes())
            for v in vectors
        ]

    def nearest(self, index: Index, query: Vector, count: int, among: list[int] | None) -> list[int]:
        with self._scanning:
            self._load_new(index)
            ids, signs = self._ids, self._signs
        if among is not None:
            chosen = np.isin(ids, among)
            ids, signs = ids[chosen], signs[:, chosen]
        shortlist = 4 * count
        if len(ids) <= shortlist:
            return ids.tolist()
        distance = np.zeros(len(ids), np.uint16)
        for row, word in zip(signs, _signs(query), strict=True):
            distance += np.bitwise_count(row ^ word)
        return ids[np.argpartition(distance, shortlist)[:shortlist]].tolist()

    def cosines(self, query: Vector, rows: list[tuple[int, bytes]]) -> dict[int, float]:
        if not rows:
            return {}
        matrix = (
            np.frombuffer(b"".join(v for _, v in rows), np.int8).reshape(len(rows), -1).astype(np.float32)
        )
        cosines = np.einsum("ij,j->i", matrix, query) / np.linalg.norm(matrix, axis=1)
        return dict(zip((id for id, _ in rows), cosines.tolist(), strict=True))

    def _load_new(self, index: Index) -> None:
        """Ids only grow. A dropped item stays in memory, and is missed when its vector is looked up."""
        if self._loaded_from != (since := index.fact("vectors_since")):
            self._loaded_from, self._ids = since, self._ids[:0]
        newest = int(self._ids[-1]) if len(self._ids) else 0
        cursor = index.db.execute("SELECT id, signs FROM vectors WHERE id > ? ORDER BY id", [newest])
        while rows := cursor.fetchmany(50_000):
            signs = np.frombuffer(b"".join(row[1] for row in rows), np.uint64).reshape(len(rows), -1).T
            self._signs = np.ascontiguousarray(np.hstack([self._signs, signs]) if len(self._ids) else signs)
            self._ids = np.concatenate([self._ids, np.array([row[0] for row in rows], np.int64)])


def _signs(vector: Vector) -> NDArray[np.uint64]:
    return np.packbits(np.pad(vector > 0, (0, -len(vector) % 64))).view(np.uint64)
