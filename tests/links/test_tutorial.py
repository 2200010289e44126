"""Does what docs/tutorial.md says, in order, and expects what it shows."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.release
def test_the_tutorial(checkout, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    blocks = BLOCK.findall((checkout / "docs/tutorial.md").read_text())
    assert len(blocks) > 5
    for lead, language, text in blocks:
        if language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                done = subprocess.run(command, shell=True, capture_output=True, text=True)
                assert done.returncode == 0, done.stdout + done.stderr
                is_same = doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS)
                assert is_same, f"{command} printed:\n{done.stdout}"
        elif place := re.search(r"under `(\w+:)` in `(\S+)`:$", lead):
            key, path = f"\n{place[1]}\n", Path(place[2])
            assert key in path.read_text()
            path.write_text(path.read_text().replace(key, key + text))
        elif place := re.search(r"to the end of `(\S+)`:$", lead):
            Path(place[1]).write_text(f"{Path(place[1]).read_text()}\n\n{text}")
        else:
            Path(re.search(r"as `(\S+)`:$", lead)[1]).write_text(text)
