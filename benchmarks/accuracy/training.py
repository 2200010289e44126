"""Trains once and keeps the result, so that a benchmark can stop and go on."""

import hashlib
import json
import time
from functools import cache
from pathlib import Path

import dunnock
import dunnock_training
from dunnock.bundle.archive import Bundle
from dunnock.bundle.modes import DEFAULT_QUANTIZATION, checkpoint_path
from dunnock.schema.config import Config, NluConfig, PoliciesConfig
from dunnock.schema.domain import Domain
from dunnock.schema.nlu_data import NluData
from dunnock.schema.project import Project


def nlu_project(examples, language="en", **pipeline):
    """A project of nothing but examples, with default settings unless `pipeline` changes them."""
    config = Config(language, NluConfig(**pipeline), PoliciesConfig(None, None, None))
    return Project(Path(), config, NluData(tuple(examples)), Domain())


def sources():
    """The source of the runtime and of training, with word lists and pre-trained weights."""
    for package in (dunnock, dunnock_training):
        for file in sorted(Path(package.__file__).parent.rglob("*")):
            if file.suffix in (".py", ".txt", ".toml", ".npz"):
                yield file


@cache
def code_digest():
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources())).hexdigest()


def digest(files):
    """A short name for the code together with these data files."""
    contents = b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(code_digest().encode() + contents).hexdigest()[:12]


def trained(project, path, quantization=DEFAULT_QUANTIZATION, **options):
    """A bundle and what it cost to train. It is kept beside `path`, for this code and data only."""
    key = hashlib.sha256(repr((code_digest(), project, sorted(options.items()))).encode())
    path = path.with_stem(f"{path.stem}-{key.hexdigest()[:12]}")
    source, cost = checkpoint_path(path), path.with_suffix(".json")
    if quantization != DEFAULT_QUANTIZATION:
        path = path.with_suffix(f".{quantization}.bundle")
    if not cost.exists():
        from dunnock_training.train import train_checkpoint

        path.parent.mkdir(parents=True, exist_ok=True)
        started = time.process_time()
        train_checkpoint(project, **options).write(source)
        cost.write_text(json.dumps({"train_cpu_s": time.process_time() - started}))
    if not path.exists():
        from dunnock_training.checkpoint import Checkpoint
        from dunnock_training.export import export

        export(Checkpoint.open(source), quantization).write(path)
    size = {"bundle_mb": path.stat().st_size / 1e6}
    return Bundle.open(path), json.loads(cost.read_text()) | size
