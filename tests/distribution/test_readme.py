import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


def blocks(checkout, language):
    readme = (checkout / "README.md").read_text()
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", readme, re.DOTALL))


@pytest.mark.release
def test_the_examples_print_what_the_readme_shows(checkout, tmp_path, monkeypatch):
    (tmp_path / "models").symlink_to(checkout / "models")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    examples = re.findall(r"^\$ (.*)\n((?:[^$\n].*\n)*)", blocks(checkout, "console"), re.MULTILINE)
    assert examples
    for command, shown in examples:
        finished = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        matches = doctest.OutputChecker().check_output(shown, finished.stdout, doctest.ELLIPSIS)
        assert matches, f"{command} printed:\n{finished.stdout}"

    session = doctest.DocTestParser().get_doctest(blocks(checkout, "pycon"), {}, "README", None, 0)
    outcome = doctest.DocTestRunner().run(session)
    assert outcome.attempted and not outcome.failed


def test_ci_runs_the_readmes_make_commands(checkout):
    commands = re.findall(r"^make \S+", blocks(checkout, "sh"), re.MULTILINE)
    assert commands
    assert set(commands) <= set((checkout / ".ci/run").read_text().splitlines())


def test_the_readme_lists_every_page_and_every_link_leads_somewhere(checkout):
    pages = sorted(checkout.glob("docs/*.md"))
    readme = checkout / "README.md"
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme.read_text()] == []
    broken = [
        f"{page.name}: {target}"
        for page in (readme, *pages)
        for target in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]*)?\)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []
