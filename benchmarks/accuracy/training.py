"""Trains once and keeps the result, so that a benchmark can stop and go on."""

import json
import time
from pathlib import Path

from dunnock.bundle.archive import Bundle
from dunnock.bundle.modes import DEFAULT_QUANTIZATION, checkpoint_path
from dunnock.project.config import Config, NluConfig, PoliciesConfig
from dunnock.project.domain import Domain
from dunnock.project.nlu_data import NluData
from dunnock.project.project import Project


def nlu_project(examples, language="en", **pipeline):
    """A project of nothing but examples, with default settings unless `pipeline` changes them."""
    config = Config(language, NluConfig(**pipeline), PoliciesConfig(None, None, None))
    return Project(Path(), config, NluData(tuple(examples)), Domain())


def trained(project, path, quantization=DEFAULT_QUANTIZATION, **options):
    """The bundle at `path`, or one beside it in another mode, and what it cost to train."""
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
