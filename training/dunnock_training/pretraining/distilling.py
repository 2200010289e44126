"""Runs the student over the teacher's labels, keeping its state so that a stopped run goes on."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np

from dunnock.nlu.models.word_table import pieces_of
from dunnock_training.fitting import Batch
from dunnock_training.nlu.data.vocabulary import count_matrix
from dunnock_training.pretraining.student import Student
from dunnock_training.pretraining.teacher import TOKEN_WIDTH, WIDTH, save
from dunnock_training.quiet import tf
from dunnock_training.run import Run

_BATCH_TOKENS = 2048
_WARM_UP = 100
_SAVE_EVERY = 500


def distil(work: Path, steps: int, run: Run) -> tuple[list[str], Student]:
    """The names of the table's rows, and the trained student."""
    words = np.load(work / "words.npz")
    student = Student(words["vectors"], np.random.default_rng(run.seed))
    path, done = work / "student.npz", 0
    if path.exists():
        state = np.load(path)
        done = int(state["step"])
        for place, weight in enumerate(student.variables):
            weight.assign(state[str(place)])
    indices = tf.TensorSpec([None], tf.int32)
    learn = tf.function(student.learn, autograph=False).get_concrete_function(
        tf.TensorSpec([]),
        *[indices] * 3,
        tf.TensorSpec([None, WIDTH], tf.int8),
        tf.TensorSpec([None, None, TOKEN_WIDTH], tf.int8),
    )
    numbered = enumerate(islice(_batches(work, run.seed), done, steps), start=done + 1)
    cosines = []
    for step, batch in run.progress(numbered, "Student", steps - done):
        rate = min(step / _WARM_UP, 1.01 - step / steps)
        cosines.append(learn(tf.constant(rate), *map(tf.constant, batch)).numpy())
        if step % _SAVE_EVERY == 0 or step == steps:
            state = {str(place): weight.numpy() for place, weight in enumerate(student.variables)}
            save(path, state | {"step": np.array(step)})
            of_sentences, of_tokens = np.mean(cosines[-_SAVE_EVERY:], axis=0)
            run.report(f"Step {step}: cosine {of_sentences:.3f}, of tokens {of_tokens:.3f}.")
    return words["names"].tolist(), student


def _batches(work: Path, seed: int) -> Iterator[Batch]:
    """The arrays of `Student.learn`. A batch's sentences are equally long, and need no padding."""
    words = np.load(work / "words.npz")
    names = words["names"].tolist()
    find = {name: row for row, name in enumerate(names)}.get
    # A word that cannot be spelled, which is rare, is read as the last piece.
    spelled = (pieces_of(name, find) or [-1] for name in words["name_of_word"].tolist())
    pieces = count_matrix(([names[row] for row in rows] for rows in spelled), names)
    shards = defaultdict(list)
    for path in sorted(work.glob("labels-*.npz")):
        for name, array in np.load(path).items():
            shards[name].append(array)
    labels = {name: np.concatenate(shards.pop(name)) for name in sorted(shards)}
    sentences = [array for name, array in labels.items() if name.startswith("words-")]
    for epoch in count():
        random = np.random.default_rng([seed, epoch])
        batches = [
            (equal, chosen)
            for equal in sentences
            for chosen in np.array_split(
                random.permutation(len(equal)), -(-equal.size // _BATCH_TOKENS)
            )
        ]
        for place in random.permutation(len(batches)):
            equal, chosen = batches[place]
            used = pieces[equal[chosen].ravel()].tocoo()
            rows, each = np.unique(used.col, return_inverse=True)
            yield (
                *(array.astype(np.int32) for array in (rows, each, used.row)),
                labels[f"meanings-{equal.shape[1]}"][chosen],
                labels[f"tokens-{equal.shape[1]}"][chosen],
            )
