"""Trains a bundle once and keeps it, so that a benchmark can stop and go on."""

import json
import time
from pathlib import Path

from dunnock.bundle.archive import Bundle
from dunnock.project.config import Config, NluConfig, PoliciesConfig
from dunnock.project.domain import Domain
from dunnock.project.nlu_data import NluData
from dunnock.project.project import Project


def nlu_project(examples, language="en", **pipeline):
    """A project of nothing but examples, with default settings unless `pipeline` changes them."""
    config = Config(language, NluConfig(**pipeline), PoliciesConfig(None, None, None))
    return Project(Path(), config, NluData(tuple(examples)), Domain())


def trained(project, path, **options):
    """The bundle at `path`, trained if it is not there yet, and what it cost."""
    cost = path.with_suffix(".json")
    if not cost.exists():
        from dunnock_training.train import train

        path.parent.mkdir(parents=True, exist_ok=True)
        started = time.process_time()
        train(project, **options).write(path)
        seconds = time.process_time() - started
        cost.write_text(
            json.dumps({"train_cpu_s": seconds, "bundle_mb": path.stat().st_size / 1e6})
        )
    return Bundle.open(path), json.loads(cost.read_text())
