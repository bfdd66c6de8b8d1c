import shlex
from pathlib import Path

import pytest

from ascendbench.ascend import toolchain

STAND_INS = Path(__file__).with_name("stand_ins")


@pytest.fixture(scope="session")
def node_environment(tmp_path_factory):
    """The environment script of a node with the real triton-ascend, and stand-ins for its card and msprof."""
    folder = tmp_path_factory.mktemp("node")
    # The sandbox lets a port read only folders of this name.
    (folder / "site-packages").symlink_to(toolchain.install({}))
    exports = {
        "PYTHONPATH": shlex.quote(f"{STAND_INS}:{folder / 'site-packages'}"),
        "PATH": f'{shlex.quote(str(STAND_INS))}:"$PATH"',
        "TRITON_CACHE_DIR": shlex.quote(str(folder / "triton")),
    }
    script = folder / "set_env.sh"
    script.write_text("".join(f"export {name}={value}\n" for name, value in exports.items()))
    return script
