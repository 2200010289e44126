import pytest

from dunnock.nlu.understanding import Understanding
from dunnock.project.reader import read_project


@pytest.fixture(scope="session")
def train_files(tmp_path_factory):
    """Writes a project from {file name: text}, trains it, and gives its folder and bundle."""

    def train_project(files, **options):
        from dunnock_training.train import train

        folder = tmp_path_factory.mktemp("project")
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        return folder, train(read_project(folder), **options)

    return train_project


@pytest.fixture(scope="session")
def porter_bundle(train_files, checkout):
    """A small hotel robot that uses most of what NLU data can say."""
    source = checkout / "tests/nlu/porter"
    files = {str(p.relative_to(source)): p.read_text("utf-8") for p in source.rglob("*.yml")}
    return train_files(files)[1]


@pytest.fixture
def porter(porter_bundle):
    return Understanding(porter_bundle)
