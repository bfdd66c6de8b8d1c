import hashlib
import runpy
import subprocess
import sys
import textwrap

import pytest

from ascendbench.corpus.spec import UpstreamPin
from ascendbench.corpus.vendoring import slicer, vendor
from ascendbench.errors import HarnessFault, TabError

MAIN = "engine/ops/main.py"
KERNEL = "@triton.jit\ndef kernel(x,   N: tl.constexpr):  # größe\n\ttl.store(x,  N)  # odd spacing"
PRELUDE = f"from engine.triton_utils import tl, triton\n\n{KERNEL}\n\n"


def pin(**fields):
    defaults = {"package": "engine", "version": "1.0", "path": MAIN, "kernel": "kernel", "launcher": "launch"}
    return UpstreamPin(**defaults | fields)


@pytest.fixture
def cut(make_archive, tmp_path):
    """Slices MAIN, which starts with KERNEL, and imports the result."""

    def run(main, others=None, **fields):
        archive = make_archive({MAIN: PRELUDE + textwrap.dedent(main), **(others or {})})
        result = vendor(pin(**fields), archive)
        path = tmp_path / "kernel.py"
        path.write_bytes(result.source.encode())
        lint = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F821", path]
        assert subprocess.run(lint).returncode == 0
        return result, runpy.run_path(str(path))

    return run


def test_kernel_is_kept_byte_for_byte_and_hashed(cut):
    result, module = cut("def launch(): return kernel\ndef unused(): ...")
    assert KERNEL in result.source
    assert result.kernel_hashes == {"kernel": hashlib.sha256(KERNEL.encode()).hexdigest()}
    assert module["launch"]().params[1].is_constexpr
    assert "unused" not in module


def test_a_kernel_needs_no_launcher_and_also_adds_symbols(cut):
    others = {"engine/far/away.py": "def extra(): return 7"}
    result, module = cut("LIMIT = 3", others, launcher=None, also=["LIMIT", "engine/far/away.py:extra"])
    assert (module["LIMIT"], module["extra"]()) == (3, 7)
    assert result.files["engine/far/away.py"] == hashlib.sha256(b"def extra(): return 7").hexdigest()


def test_relative_aliased_and_starred_imports_are_followed(cut):
    main = """
        from .near import double as twice
        from ..utils import ceil_div
        SIZE = twice(ceil_div(7, 2))
        def launch(): return SIZE
    """
    others = {
        "engine/ops/near.py": "FACTOR = 2\ndef double(x): return FACTOR * x",
        "engine/utils/__init__.py": "from engine.utils.common import *",
        "engine/utils/common.py": "import zmq\ndef ceil_div(a, b): return -(-a // b)",
    }
    result, module = cut(main, others)
    assert module["launch"]() == 8
    assert set(result.files) == {MAIN, "engine/ops/near.py", "engine/utils/common.py"}


def test_notices_of_every_file_used_are_kept(cut):
    others = {
        "engine/ops/near.py": '# SPDX: MIT\n"""Copyright A."""\nX = 1\n# Adapted from B.\nY = 2',
        "engine/ops/idle.py": "# Copyright C.\nZ = 1",
    }
    result, _ = cut("from .near import X\nfrom .idle import Z\ndef launch(): return X", others)
    for notice in ("# SPDX: MIT", "# Copyright A.", "# Adapted from B."):
        assert notice in result.source
    assert "Copyright C" not in result.source


def test_clashing_names_are_renamed_outside_the_launcher(cut):
    launcher = "def launch(): return SIZE, helper(), other(), max(1, 2)"
    near = """
        SIZE = 2
        def max(*values): return "shadowed"
        def helper(): return SIZE
        def other(): return helper(), (lambda SIZE: SIZE)(SIZE=5), [SIZE for SIZE in [SIZE + 1]], max()
    """
    main = f"from .near import other\nSIZE = 1\ndef helper(): return 'main'\n{launcher}"
    result, module = cut(main, {"engine/ops/near.py": near})
    assert launcher in result.source
    assert module["launch"]() == (1, "main", (2, 5, [3], "shadowed"), 2)


@pytest.mark.parametrize("size", [1, 2])
def test_a_clash_between_kernels_is_refused_unless_they_agree(cut, size):
    main = "from .near import helper\nSIZE = 1\ndef launch(): return SIZE, helper"
    others = {"engine/ops/near.py": f"import triton\nSIZE = {size}\n@triton.jit\ndef helper(): return SIZE"}
    if size == 1:
        assert set(cut(main, others)[0].kernel_hashes) == {"kernel", "helper"}
    else:
        with pytest.raises(TabError, match="mean different things by 'SIZE'"):
            cut(main, others)


def test_conditions_and_mutations_are_kept_but_not_the_main_block(cut):
    main = """
        FAST = False
        if FAST:
            def pick(): return "fast"
        else:
            def pick(): return "slow"
        TILES = [1]
        TILES.append(2)
        for shift in (2, 3):
            TILES += [1 << shift]
        def launch(): return pick(), TILES
        if __name__ == "__main__":
            TILES = None
    """
    result, module = cut(main)
    assert module["launch"]() == ("slow", [1, 2, 4, 8])
    assert "__main__" not in result.source


def test_an_optional_library_takes_its_fallback(cut):
    main = """
        try:
            from native import fast
            HAS_NATIVE = True
        except ImportError:
            HAS_NATIVE = False
            def fast(): return "fallback"
        try:
            from math import isqrt
        except ImportError:
            isqrt = None
        def launch(): return HAS_NATIVE, fast(), isqrt(9)
    """
    assert cut(main)[1]["launch"]() == (False, "fallback", 3)


def test_imports_inside_a_launcher(cut):
    main = """
        def launch():
            import math
            from engine.ops.near import (
                SIZE,
            )
            return math.isqrt(SIZE)
    """
    assert cut(main, {"engine/ops/near.py": "SIZE = 16"})[1]["launch"]() == 4


def test_a_method_comes_without_its_class(cut):
    main = """
        from engine.base import Base
        class Tables(Base, metaclass=Base):
            def __init__(self): Base.connect()
            def launch(self, n: int) -> "Base":
                return self + n
    """
    _, module = cut(main, launcher="Tables.launch")
    assert module["Tables"].launch(40, 2) == 42
    assert module["Tables"].__bases__ == (object,)
    assert "__init__" not in vars(module["Tables"])


@pytest.mark.parametrize("use", ["ops.run()", "world_size()", "not world_size", "ops == 1", "Batch()"])
def test_what_stays_in_the_engine_fails_loudly(cut, use):
    main = f"""
        from engine import native as ops
        from engine.state import Batch, world_size
        def launch(batch: Batch | None = None): return {use}
    """
    state = "import zmq\ndef world_size(): return zmq.size\nclass Batch(zmq.Message): ..."
    _, module = cut(main, {"engine/state.py": state})
    with pytest.raises(RuntimeError, match=r"engine\.\w+.* is not part of this slice"):
        module["launch"]()


def test_launchers_see_one_platform_and_no_environment(cut, monkeypatch):
    monkeypatch.setenv("FAST", "1")
    main = """
        import os
        from engine.platforms import current_platform
        from engine.utils import is_hip, register_custom_op
        from .near import is_tma_supported
        @register_custom_op(out_shape="x")
        def launch():
            native = current_platform.is_cuda() or current_platform.get_device_capability().to_int() >= 80
            return native, is_hip(), is_tma_supported, os.getenv("FAST", "0"), os.environ.get("FAST")
    """
    _, module = cut(main, {"engine/ops/near.py": "is_tma_supported = True"})
    assert module["launch"]() == (False, False, False, "0", None)
    with pytest.raises(RuntimeError, match=r"current_platform\.get_device_name"):
        module["current_platform"].get_device_name()


def test_a_stand_in_function_never_replaces_a_flag(cut):
    main = "from .near import is_hip\ndef launch(): return is_hip"
    assert cut(main, {"engine/ops/near.py": "is_hip = False"})[1]["launch"]() is False


def test_the_einops_stand_in_permutes_and_merges(cut):
    import torch

    _, module = cut("from einops import rearrange\ndef launch(x, pattern): return rearrange(x, pattern)")
    x = torch.arange(120).reshape(2, 3, 4, 5)
    assert torch.equal(module["launch"](x, "b h n d -> b n (h d)"), x.transpose(1, 2).reshape(2, 4, 15))
    with pytest.raises(NotImplementedError):
        module["launch"](x, "(a b) h n d -> a b h n d")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"path": "engine/nowhere.py"}, "has no file engine/nowhere.py"),
        ({"kernel": "missing"}, "does not define missing"),
        ({"launcher": "Tables.missing"}, "does not define Tables.missing"),
        ({"kernel": "launch"}, "is not a @triton.jit function"),
    ],
)
def test_a_wrong_pin_is_named(cut, fields, message):
    with pytest.raises(TabError, match=message):
        cut("def launch(): ...\nclass Tables: ...", **fields)


@pytest.mark.parametrize(
    ("source", "message"),
    [(f"{KERNEL}\ndef launch():\n    import vllm", "import vllm"), (KERNEL.expandtabs(), "byte for byte")],
)
def test_vendor_checks_its_own_output(cut, monkeypatch, source, message):
    monkeypatch.setattr(slicer, "render", lambda *_: source)
    with pytest.raises(HarnessFault, match=message):
        cut("def launch(): ...")
