from textwrap import dedent

import pytest

from dunnock.project.reader import check_project, read_project

NLU = "nlu:\n- intent: greet\n  examples: |\n    - hello\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a project into the current folder. It has one example unless `nlu` is given."""
    monkeypatch.chdir(tmp_path)

    def write(files=None, *, nlu=NLU, domain=None, stories=None, config=None):
        usual = {
            "data/nlu.yml": nlu,
            "domain.yml": domain,
            "data/stories.yml": stories,
            "config.yml": config,
        }
        for name, content in (usual | (files or {})).items():
            if content is not None:
                path = tmp_path / name
                path.parent.mkdir(parents=True, exist_ok=True)
                is_text = isinstance(content, str)
                path.write_bytes(dedent(content).lstrip("\n").encode() if is_text else content)
        return "."

    return write


@pytest.fixture
def read(write):
    return lambda *files, **parts: read_project(write(*files, **parts))


@pytest.fixture
def check(write):
    """The problems of a project, as `dunnock check` prints them."""

    def check(*files, **parts):
        problems = check_project(write(*files, **parts))
        assert all(problem.suggestion for problem in problems)
        return "\n".join(map(str, problems))

    return check
