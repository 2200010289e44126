"""Distils all-MiniLM-L6-v2 into the weights that English projects start from.

Run it again after a stop, and it goes on where it was. Give a new work folder for other text.
"""

import argparse
import sys
from pathlib import Path

from dunnock.errors import DunnockError
from dunnock.system.published import SENTENCE_ENCODER, model_folder
from dunnock_training.nlu.pretrained import write_pretrained
from dunnock_training.pretraining.distilling import distil
from dunnock_training.pretraining.teacher import Teacher
from dunnock_training.run import Run


def main() -> None:
    parser = argparse.ArgumentParser("python -m dunnock_training.pretraining", None, __doc__)
    parser.add_argument("text", type=Path, help="a folder of .txt or .txt.xz, a sentence a line")
    parser.add_argument("work", type=Path, help="a folder for the labels, the state and the result")
    parser.add_argument("--sentences", type=int, default=750_000, help="for the teacher to label")
    parser.add_argument("--steps", type=int, default=8000, help="of about 2,000 words each")
    options, run = parser.parse_args(), Run(show_progress=True)
    try:
        teacher = Teacher(model_folder(SENTENCE_ENCODER), options.text)
        options.work.mkdir(parents=True, exist_ok=True)
        teacher.label(options.work, options.sentences, run)
        names, student = distil(options.work, options.steps, run)
        weights = [w.numpy() for part in (student.encoder, student.meaning) for w in part.variables]
        write_pretrained(options.work / "pretrained_en.npz", names, student.table.numpy(), weights)
    except (DunnockError, OSError) as error:
        sys.exit(str(error))
    print(options.work / "pretrained_en.npz")


if __name__ == "__main__":
    main()
