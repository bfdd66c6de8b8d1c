import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
SHARED = ["test_arithmetic.py", "test_tiles.py", "test_memory.py", "test_control_flow.py"]


def test_the_shared_tests_and_the_dialects_own_pass_under_the_ascend_front_end():
    """A process can hold only one Triton, so these run in another."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *SHARED, "ascend_only.py"]
    environment = {**os.environ, "TAB_TEST_DIALECT": "ascend"}
    done = subprocess.run(command, cwd=HERE, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
