"""Labels the text with the teacher's embeddings, in shards, so that a run can be resumed."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dunnock.nlu.models.sentence_encoder import SentenceEncoder
from dunnock.nlu.models.word_table import CONTINUES
from dunnock.system.durable import write_durably
from dunnock_training.pretraining.text import Text
from dunnock_training.run import Run

WIDTH = 192
"""Of a word's vector, and of a sentence's: the teacher's first principal components."""
TOKEN_WIDTH = 64
_ADDED_WORDS = 3000
"""How many common words get a vector of their own, though the teacher splits them into pieces."""
_SHARD = 50_000
_STRIDE = 24
"""A shard takes one in this many of the text's own sentences. Altered ones fill it up."""
_ALTERED_SHARDS = 15
"""So many shards are filled up by `Text.altered`, and later ones by `Text.talk`."""
_BATCH = 32
_AXES_SAMPLE = 12_000


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """Write a file that is whole or absent, wherever the run is stopped."""
    np.savez(content := io.BytesIO(), allow_pickle=False, **arrays)
    write_durably(path, content.getvalue())


class Teacher:
    """Embeds a text's sentences and words with a WordPiece encoder."""

    def __init__(self, encoder: Path, folder: Path) -> None:
        self._encoder = SentenceEncoder(encoder)
        known = json.loads((encoder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._known = {n: i for n, i in known.items() if re.fullmatch(f"({CONTINUES})?[a-z]+", n)}
        self.text = Text(folder, [name for name in self._known if name.isalpha()])
        self._start, self._end = self._encoder.pieces("")
        self._pieces = [self._encoder.pieces(word)[1:-1] for word in self.text.spellings]

    def label(self, work: Path, sentences: int, run: Run) -> None:
        """Fill `work` with `words.npz` and this many labelled sentences."""
        if not (work / "words.npz").exists():
            save(work / "words.npz", self._words(np.random.default_rng(run.seed)))
        axes = dict(np.load(work / "words.npz"))
        shards = -(-sentences // _SHARD)
        for shard in run.progress(range(shards), "Teacher", shards):
            if not (path := work / f"labels-{shard}.npz").exists():
                size = min(_SHARD, sentences - shard * _SHARD)
                own = self.text.sentences[shard::_STRIDE][:size]
                random = np.random.default_rng([run.seed, shard])
                more = self.text.altered if shard < _ALTERED_SHARDS else self.text.talk
                own += more(size - len(own), random)
                save(path, self._labels(own, axes))

    def _words(self, random: np.random.Generator) -> dict[str, np.ndarray]:
        """The student's vocabulary, commonest first, its starting vectors, and the main axes."""
        text = self.text
        sample = [[self._pieces[word] for word in s] for s in text.altered(_AXES_SAMPLE, random)]
        _, meanings, tokens = zip(*self._read(sample), strict=True)
        centre = np.mean(meanings, axis=0)
        axes = _main_axes(np.array(meanings) - centre, WIDTH)

        counts: Counter[str] = Counter()
        spelled: dict[str, list[int]] = {}
        for name, count, pieces in zip(text.names, text.counts, self._pieces, strict=True):
            counts[name] += count
            spelled.setdefault(name, pieces)
        common = [name for name, _ in counts.most_common()]
        added = set([name for name in common if name not in self._known][:_ADDED_WORDS])
        names = [n for n in common if n in self._known or n in added or n.startswith("n:")]
        names += [name for name in self._known if name.startswith(CONTINUES)]
        vectors = np.zeros((len(names), WIDTH), np.float32)
        for row, meaning, _ in self._read([[spelled.get(n) or [self._known[n]]] for n in names]):
            vectors[row] = meaning @ axes
        return {
            "names": np.array(names),
            "vectors": _unit(vectors - vectors.mean(axis=0)),
            "name_of_word": np.array(text.names),
            "centre": centre,
            "axes": axes,
            "token_axes": _main_axes(np.concatenate(tokens), TOKEN_WIDTH),
        }

    def _labels(
        self, sentences: Sequence[list[int]], axes: dict[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        """By length n: words [sentences, n], meanings [sentences, width], tokens [.., n, width]."""
        columns = defaultdict(list)
        for row, meaning, tokens in self._read([[self._pieces[w] for w in s] for s in sentences]):
            length = len(tokens)
            columns[f"words-{length}"].append(np.array(sentences[row], np.int32))
            columns[f"meanings-{length}"].append(_bytes((meaning - axes["centre"]) @ axes["axes"]))
            columns[f"tokens-{length}"].append(_bytes(tokens @ axes["token_axes"]))
        return {name: np.stack(rows) for name, rows in columns.items()}

    def _read(
        self, sentences: Sequence[list[list[int]]]
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each sentence's index, its unit vector, and how each word's vector differs from it."""
        flat = [[self._start, *(p for word in s for p in word), self._end] for s in sentences]
        by_length = defaultdict(list)  # so that no batch needs padding
        for row, pieces in enumerate(flat):
            by_length[len(pieces)].append(row)
        for rows in by_length.values():
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                states = self._encoder.states(np.array([flat[row] for row in batch]))
                means = states.mean(axis=1)
                for row, own, mean, unit in zip(batch, states, means, _unit(means), strict=True):
                    firsts = np.cumsum([1, *map(len, sentences[row][:-1])])
                    yield row, unit, own[firsts] - mean


def _main_axes(rows: np.ndarray, count: int) -> np.ndarray:
    return np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :count].copy()


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)


def _bytes(rows: np.ndarray) -> np.ndarray:
    """Directions as int8, so that millions of them fit in memory."""
    return np.rint(rows * (127 / (np.abs(rows).max(axis=-1, keepdims=True) + 1e-9))).astype(np.int8)
