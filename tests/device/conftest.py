import os
import shlex
from pathlib import Path

import pytest
from caches import installed_toolchain

STAND_INS = Path(__file__).with_name("stand_ins")


@pytest.fixture(scope="session")
def node_variables(tmp_path_factory):
    """The environment of a node with the real triton-ascend, and stand-ins for its card and msprof."""
    folder = tmp_path_factory.mktemp("node")
    return {
        "PYTHONPATH": f"{STAND_INS}:{installed_toolchain().folder}",
        "PATH": f"{STAND_INS}:{os.environ['PATH']}",
        "TRITON_CACHE_DIR": str(folder / "triton"),
    }


@pytest.fixture
def node_script(node_variables, tmp_path):
    script = tmp_path / "set env.sh"
    script.write_text(
        "".join(f"export {key}={shlex.quote(value)}\n" for key, value in node_variables.items())
    )
    return script
