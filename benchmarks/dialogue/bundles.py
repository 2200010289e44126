"""Bundles for benchmarks that send only `/intent` messages."""

from dataclasses import replace

from dunnock.bundle.archive import Bundle
from dunnock.schema.nlu_data import NluData
from dunnock.schema.project import Project
from dunnock_training.train import train


def dialogue_bundle(project: Project, seed: int = 0) -> Bundle:
    """Train a project without its NLU examples."""
    return train(replace(project, nlu=NluData()), seed=seed)
