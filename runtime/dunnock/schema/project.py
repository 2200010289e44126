"""A whole project, as read from its folder."""

from dataclasses import dataclass
from pathlib import Path

from dunnock.errors import Problem
from dunnock.schema.config import Config
from dunnock.schema.domain import Domain
from dunnock.schema.nlu_data import NluData
from dunnock.schema.stories import Rule, Story


@dataclass(frozen=True, slots=True)
class Project:
    """Everything that training needs."""

    folder: Path
    config: Config
    nlu: NluData
    domain: Domain
    """Without domain files, this lists the intents and entities of the examples."""
    stories: tuple[Story, ...] = ()
    rules: tuple[Rule, ...] = ()
    fingerprint: str = ""
    """A digest of every training input."""
    problems: tuple[Problem, ...] = ()
