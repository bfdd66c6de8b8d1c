"""Tries each thing that releases differ in, and writes down which ones ran and gave the right values."""

import json
import sys
from pathlib import Path

import torch
import triton
import triton.language as tl

try:
    import triton.language.extra.cann.extension as ext
    from triton.language.extra.cann import libdevice
except ImportError:
    import triton.language as ext
    from triton.language.extra.ascend import libdevice

VALUES = torch.linspace(-3, 3, 96, device="npu")
features = {}


def feature(expected, **options):
    """Of a kernel that maps `VALUES` to as many others."""

    def register(kernel):
        def run():
            kernel[(1,)](VALUES, result := torch.zeros_like(VALUES), **options)
            torch.testing.assert_close(result, expected)

        features[kernel.__name__] = run
        return kernel

    return register


@triton.jit
def read(source):
    return tl.load(source + tl.arange(0, 96))


@triton.jit
def write(target, tile):
    tl.store(target + tl.arange(0, 96), tile)


@feature(VALUES.roll(32))
@triton.jit
def slices(source, target):
    tile = read(source)
    moved = ext.insert_slice(tile, ext.extract_slice(tile, (0,), (64,), (1,)), (32,), (64,), (1,))
    write(target, ext.insert_slice(moved, ext.extract_slice(tile, (64,), (32,), (1,)), (0,), (32,), (1,)))


@feature(VALUES.abs().sort().values + VALUES[5])
@triton.jit
def sort_and_element(source, target):
    tile = read(source)
    ext.compile_hint(tile, "mine")
    write(target, ext.sort(tl.abs(tile)) + ext.get_element(tile, (5,)))


@feature(VALUES.tanh() + VALUES.abs().log1p() + VALUES.atan())
@triton.jit
def mathematics(source, target):
    tile = read(source)
    write(target, tl.math.tanh(tile) + libdevice.log1p(tl.abs(tile)) + libdevice.atan(tile))


@feature(VALUES)
@triton.jit
def parallel_loop(source, target):
    for half in ext.parallel(0, 2):
        lanes = 48 * half + tl.arange(0, 48)
        tl.store(target + lanes, tl.load(source + lanes))


@feature(torch.where(torch.arange(96) < 50, VALUES, 0))
@triton.jit
def block_pointer(source, target):
    block = tl.make_block_ptr(source, (50,), (1,), (0,), (96,), (0,))
    write(target, tl.load(block, boundary_check=(0,), padding_option="zero"))


@feature(VALUES)
@triton.jit
def slice_on_tl(source, target):
    write(target, tl.extract_slice(read(source), (0,), (96,), (1,)))


@feature(VALUES)
@triton.jit
def chained_booleans(source, target):
    program = tl.program_id(0)
    if program >= 0 and program < 5 and program != 3:
        write(target, read(source))


@feature(VALUES.abs().sum().expand(96))
@triton.jit
def sum_with_dtype(source, target):
    write(target, tl.sum(tl.abs(read(source)), dtype=tl.float32))


@feature(3 * VALUES, factors=(1.0, 2.0))
@triton.jit
def tuple_argument(source, target, factors):
    tl.assume(tl.program_id(0) >= 0)
    write(target, read(source) * (factors[0] + factors[1]))


@feature(VALUES, enable_ubuf_saving=True)
@triton.jit
def later_option(source, target):
    write(target, read(source))


@feature(VALUES)
@triton.jit
def sub_vector(source, target):
    write(target, read(source) + ext.sub_vec_id())


def tuned(key, hints, configs=()):
    import triton.backends.ascend.runtime

    @triton.autotune(list(configs), key, hints=hints)
    @triton.jit
    def copy(source, target, count, BLOCK: tl.constexpr):
        lanes = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(target + lanes, tl.load(source + lanes, lanes < count, other=0.0), lanes < count)

    result = torch.zeros_like(VALUES)
    copy[lambda config: (triton.cdiv(96, config["BLOCK"]),)](VALUES, result, 96)
    assert torch.equal(result, VALUES)


def listed(*options, **keywords):
    configs = [triton.Config({"BLOCK": block, **dict(options)}, **keywords) for block in (32, 96)]
    tuned(["count"], None, configs)


@triton.jit
def add_one(BLOCK: tl.constexpr, target, count, IS_EVEN: tl.constexpr):
    lanes = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + lanes, tl.load(target + lanes, lanes < count, other=0.0) + IS_EVEN, lanes < count)


def stacked(*names):
    """The decorators, from the outermost. The second launch finds the kernel in libentry's cache."""
    from triton.runtime.libentry import libentry, libtuner

    configs = [triton.Config({"BLOCK": block}) for block in (32, 96)]
    decorators = {
        "autotune": triton.autotune(configs, ["count"]),
        "libtuner": libtuner(configs, ["count"]),
        "heuristics": triton.heuristics({"IS_EVEN": lambda given: 1 - given["count"] % given["BLOCK"]}),
        "libentry": libentry(),
    }
    kernel = add_one
    for name in reversed(names):
        kernel = decorators[name](kernel)
    result = torch.zeros_like(VALUES)
    for _ in range(2):
        kernel[lambda config: (96 // config["BLOCK"],)](target=result, count=96)
    assert result.tolist() == [2] * 96


AXES = {"split_params": {"x": "BLOCK"}, "tiling_params": {}, "low_dim_axes": ["x"], "reduction_axes": []}
features |= {
    "option_in_the_dict": lambda: listed(("multibuffer", False)),
    "option_as_a_keyword": lambda: listed(multibuffer=False),
    "old_hint": lambda: tuned(["count"], {"enable_ascend_autotune": True}),
    "axes_by_key": lambda: tuned({"x": "count"}, AXES),
    "axes_by_hint": lambda: tuned(["count"], AXES | {"axes": {"x": "count"}}),
    "libentry_innermost": lambda: stacked("autotune", "heuristics", "libentry"),
    "libentry_between": lambda: stacked("autotune", "libentry", "heuristics"),
    "libentry_outermost": lambda: stacked("libentry", "autotune", "heuristics"),
    "libentry_over_libtuner": lambda: stacked("libentry", "libtuner", "heuristics"),
}

problems = {}
for name, run in features.items():
    try:
        run()
        problems[name] = None
    except Exception as error:
        problems[name] = repr(error)
Path(sys.argv[1]).write_text(json.dumps(problems))
