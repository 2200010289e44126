"""A project in, a checkpoint or a bundle out."""

from dunnock.bundle.archive import Bundle
from dunnock.bundle.modes import DEFAULT_QUANTIZATION
from dunnock.evaluation.held_out import trained_parts
from dunnock.schema.project import Project
from dunnock.speech.biasing.phrases import speech_parts
from dunnock_training.checkpoint import PROBES_PART, Checkpoint
from dunnock_training.dialogue.train import train_dialogue
from dunnock_training.export import check_mode, export
from dunnock_training.nlu.data.corpus import Corpus
from dunnock_training.nlu.train import train_nlu
from dunnock_training.quantizing.probes import probes
from dunnock_training.run import Run


def train(
    project: Project,
    *,
    seed: int | None = None,
    quantization: str = DEFAULT_QUANTIZATION,
    show_progress: bool = False,
) -> Bundle:
    """Train every model of a project and export them. Options are as for `train_checkpoint`."""
    check_mode(quantization)
    return export(train_checkpoint(project, seed=seed, show_progress=show_progress), quantization)


def train_checkpoint(
    project: Project, *, seed: int | None = None, show_progress: bool = False
) -> Checkpoint:
    """Train in float32. On one machine, a seed always gives the same result.

    Without `seed`, the `random_seed` of `config.yml` applies, or else 0.
    """
    config = project.config
    if seed is None:
        seed = (
            config.nlu.hermit.random_seed
            or config.nlu.diet.random_seed
            or (config.policies.learned and config.policies.learned.random_seed)
            or 0
        )
    run = Run(seed, show_progress)
    # Dialogue first: it refuses contradictory rules at once, before the longer training.
    parts, learned_from = train_dialogue(project, run)
    corpus = Corpus(project.nlu, config.language)
    parts |= train_nlu(project, corpus, run) | speech_parts(project)
    parts |= trained_parts(project.nlu.examples, config.language)
    parts[PROBES_PART] = probes(corpus.examples, learned_from, seed)
    return Checkpoint(
        Bundle.pack(
            parts,
            fingerprint=project.fingerprint,
            language=config.language,
            quantization="float32",
            seed=seed,
        )
    )
