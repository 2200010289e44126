"""Turn the record of rejected sentences into training data, which goes to standard output."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from dunnock.cli.main import DONE
from dunnock.cli.streams import input_lines
from dunnock.errors import DunnockError
from dunnock.hosting.labelling import Sentence, read_rejected
from dunnock.hosting.rejected import FILE_NAME
from dunnock.project.formats.writing import nlu_yaml
from dunnock.records import Reason

_DRAFT_NOTE = """\
# A draft. Each sentence had the reason `unsure`, and stands under a guess, which may be wrong.
# Move each to its right intent, check the marked entities and delete the rest, before you train.
"""
_NO_GUESS = "out_of_scope"
_HOW = "Give each sentence a number or an intent's name. Enter skips it, and Ctrl-D ends."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "record", metavar="RECORD", type=Path, help=f"the state folder, or its {FILE_NAME}"
    )
    parser.add_argument(
        "--ask",
        metavar="ASSISTANT",
        help="ask which of this assistant's intents each sentence has, instead of writing a draft",
    )


def run(arguments: argparse.Namespace) -> int:
    path = arguments.record / FILE_NAME if arguments.record.is_dir() else arguments.record
    if not path.is_file():
        raise DunnockError(
            f"There is no record at {path}. One is kept only with --keep-rejected KIB, or with "
            "rejected_kib in the profile."
        )
    sentences, problems = read_rejected(path)
    for problem in problems:
        _note(str(problem))
    if arguments.ask:
        labelled, comment = list(_asked(sentences, arguments.ask)), ""
    else:
        unsure = [sentence for sentence in sentences if sentence.reason is Reason.UNSURE]
        labelled = [(next(iter(s.guesses), _NO_GUESS), s.example) for s in unsure]
        # "Don't unlock the door" must not become an example of `unlock` by default.
        others = (
            f"# {s.reason}: {s.example}\n" for s in sentences if s.reason is not Reason.UNSURE
        )
        comment = "".join(others) + (_DRAFT_NOTE if labelled else "")
    if labelled or comment:
        sys.stdout.write(comment + nlu_yaml(labelled))
    _note(f"Wrote {len(labelled)} of {len(sentences)} different sentences.")
    return DONE


def _asked(sentences: list[Sentence], name: str) -> Iterator[tuple[str, str]]:
    """Each intent that the user gives, with its example."""
    from dunnock.bundle.archive import Bundle
    from dunnock.dialogue.messages import is_intent
    from dunnock.dialogue.policies.ensemble import Policies
    from dunnock.hosting.locating import locate

    domain, answers = Policies(Bundle.open(locate(name)[0])).domain, input_lines()
    retrieval_intents = domain.retrieval_intents
    _note(_HOW)
    try:
        for sentence in sentences:
            known = [guess for guess in sentence.guesses if is_intent(domain, guess)]
            choices = {str(number): guess for number, guess in enumerate(known, 1)}
            _note(f"\n{sentence.example}  ({sentence.count}x)  {sentence.reason}")
            _note("  ".join(f"{number} {guess}" for number, guess in choices.items()))
            while answer := next(answers).strip():
                if (intent := choices.get(answer, answer)) in retrieval_intents:
                    names = (name.removeprefix("utter_") for name in domain.responses)
                    full_names = ", ".join(name for name in names if name.startswith(f"{intent}/"))
                    _note(f"Give the full name. There are: {full_names}")
                elif is_intent(domain, intent):
                    yield intent, sentence.example
                    break
                else:
                    _note(f"There is no such intent. There are: {', '.join(domain.intents)}")
    except (StopIteration, KeyboardInterrupt):  # what was labelled so far is kept
        return


def _note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
