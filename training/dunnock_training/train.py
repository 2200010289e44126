"""A project in, a bundle out."""

from dunnock.bundle.archive import Bundle
from dunnock.errors import DunnockError
from dunnock.project.project import Project
from dunnock.speech.phrases import speech_parts
from dunnock_training.dialogue import train_dialogue
from dunnock_training.nlu.train import train_nlu
from dunnock_training.run import QUANTIZATIONS, Run


def train(
    project: Project,
    *,
    seed: int | None = None,
    quantization: str = "int8",
    show_progress: bool = False,
) -> Bundle:
    """Train every model of a project. On one machine, a seed always gives the same bundle.

    Without `seed`, the `random_seed` of `config.yml` applies, or else 0.
    """
    if quantization not in QUANTIZATIONS:
        raise DunnockError(
            f"Unknown quantization {quantization!r}. Use {' or '.join(QUANTIZATIONS)}."
        )
    if seed is None:
        ted = project.config.policies.ted
        seed = (
            project.config.nlu.hermit.random_seed
            or project.config.nlu.diet.random_seed
            or (ted and ted.random_seed)
            or 0
        )
    run = Run(seed, quantization, show_progress)
    # Dialogue first: it refuses contradictory rules at once, before the longer training.
    parts = train_dialogue(project, run) | train_nlu(project, run) | speech_parts(project)
    return Bundle.pack(
        parts,
        fingerprint=project.fingerprint,
        language=project.config.language,
        quantization=quantization,
        seed=seed,
    )
