"""A digest of every training input."""

from collections.abc import Iterator
from pathlib import Path

from dunnock.errors import Source
from dunnock.project.contents import Contents
from dunnock.project.layout import exists, files_in
from dunnock.project.report import Report
from dunnock.schema.config import NluConfig
from dunnock.schema.project import Project

_CHUNK_BYTES = 1 << 20


def fingerprint(contents: Contents, project: Project, report: Report) -> str:
    """Covers config, domain, data, local word vectors and the project's own components.

    Line ends, byte-order marks and the folder's location do not change it.
    """
    digest = contents.digest.copy()
    for path in _named_files(project.config.nlu, project.folder, report):
        try:
            with path.open("rb") as file:
                while chunk := file.read(_CHUNK_BYTES):
                    digest.update(chunk.replace(b"\r", b""))
        except OSError as error:
            message = f"The file cannot be read: {error.strerror}."
            report.error(Source(str(path)), message, "Check its permissions.")
    return digest.hexdigest()


def _named_files(config: NluConfig, folder: Path, report: Report) -> Iterator[Path]:
    if config.word_vectors and exists(folder / config.word_vectors):
        yield from filter(Path.is_file, files_in(folder / config.word_vectors, report))
    yield from filter(None, (part.file(folder) for part in config.components))
