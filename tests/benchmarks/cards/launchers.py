"""Runs a row of `timings.csv`. Import it once triton-ascend's front end is loaded."""

import functools
import sys
import tempfile
import types
from pathlib import Path

import triton
import triton.language as tl
from cards import indexing, multiplying, reducing, streaming

from ascendbench.corpus.task import import_file
from ascendbench.corpus.vendoring.archives import Archive
from ascendbench.store.downloads import FilePin, cached_file

WHEEL = FilePin(
    project="vllm-ascend",
    version="0.18.0",
    filename="vllm_ascend-0.18.0-cp311-cp311-manylinux_2_24_x86_64.whl",
    sha256="4d5f4cc392a6c4f4ccf209008823d6ae615473d665596cf3d042cb5a755271bd",
)
IN_WHEEL = {"gdn_chunk_h": "chunk_delta_h", "gdn_kkt": "chunk_scaled_dot_kkt", "gdn_wy_fast": "wy_fast"}
STAND_INS = {
    name: value
    for module in (indexing, multiplying, reducing, streaming)
    for name, value in vars(module).items()
}
# The pinned compiler finds that their originals overflow a buffer, so it leaves no schedule to price.
WITHOUT_STAND_IN = ("vt_kda_bwd", "mojo_sdpa")
_folder = tempfile.TemporaryDirectory()


@functools.cache
def _from_wheel(name):
    sys.modules["vllm.triton_utils"] = types.SimpleNamespace(tl=tl, triton=triton)
    with Archive(cached_file(WHEEL, None)) as wheel:
        source = wheel.read(f"vllm_ascend/ops/triton/fla/{name}.py").decode()
    if name != "utils":
        sys.modules["fla_utils"] = _from_wheel("utils")
    path = Path(_folder.name, f"{name}.py")
    path.write_text(source.replace("from .utils import", "from fla_utils import"))
    return import_file(f"fla_{name}", path)


def run(row):
    grid, positional, named = row.arguments()
    if row.kernel in IN_WHEEL:
        getattr(_from_wheel(IN_WHEEL[row.kernel]), row.entry)(*positional, **named)
    else:
        tile = next(iter(row.config.values()), {})
        STAND_INS[row.kernel](row.chip, grid, *positional, **named, **tile)
