import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2]))  # for the peers, which the benchmarks use too


@pytest.fixture
def starter(dunnock, tmp_path):
    assert dunnock("init", "robot", tmp_path / "rover").returncode == 0
    return tmp_path / "rover"
