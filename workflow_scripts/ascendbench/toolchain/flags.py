"""The command lines that triton-ascend 3.2.0 gives its two tools for a launch's options.

The options come from a stranger, so only known names with values of the right kind reach a command line.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ascendbench.chips import Chip
from ascendbench.errors import HarnessFault
from ascendbench.schemas.kernel import Setting

_SWITCH, _COUNT = (False, True), range(1 << 16)
_DEFAULTS = {"multibuffer": True, "enable_auto_bind_sub_block": True}
# Each option's flag, and the values that the flag takes.
FLAGS: dict[str, tuple[str, tuple[Setting, ...] | range]] = {
    "multibuffer": ("enable-auto-multi-buffer", _SWITCH),
    "enable_auto_bind_sub_block": ("enable-auto-bind-sub-block", _SWITCH),
    "enable_hivm_auto_cv_balance": ("enable-hivm-auto-cv-balance", _SWITCH),
    "sync_solver": ("enable-hivm-graph-sync-solver", _SWITCH),
    "unit_flag": ("enable-hivm-unit-flag-sync", _SWITCH),
    "inject_barrier_all": ("enable-hivm-inject-barrier-all-sync", _SWITCH),
    "inject_block_all": ("enable-hivm-inject-block-all-sync", _SWITCH),
    "limit_auto_multi_buffer_only_for_local_buffer": (
        "limit-auto-multi-buffer-only-for-local-buffer",
        _SWITCH,
    ),
    "set_workspace_multibuffer": ("set-workspace-multibuffer", _COUNT),
    "tile_mix_vector_loop": ("tile-mix-vector-loop", _COUNT),
    "tile_mix_cube_loop": ("tile-mix-cube-loop", _COUNT),
    "limit_auto_multi_buffer_of_local_buffer": (
        "limit-auto-multi-buffer-of-local-buffer",
        ("no-limit", "no-l0c"),
    ),
    "disable_auto_inject_block_sync": ("disable-auto-inject-block-sync", _SWITCH),
}
_NOT_ON_A5 = ("sync_solver", "inject_block_all", "disable_auto_inject_block_sync")


class BadOption(ValueError):
    """A launch option that the compiler would refuse."""


@dataclass(frozen=True)
class Flags:
    adapter: tuple[str, ...]
    compiler: tuple[str, ...]


def flags_for(options: Mapping[str, Setting], chip: Chip, all_blocks_parallel: bool = False) -> Flags:
    if options.get("force_simt_only"):
        if chip.arch == "a5":
            raise HarnessFault("The compile check does not cover SIMT-only kernels.")
        raise BadOption(f"{chip.name} has no SIMT mode")
    on_a5 = chip.arch == "a5" or bool(options.get("compile_on_910_95"))
    return Flags(_adapter(options, on_a5), _compiler(options, chip, on_a5, all_blocks_parallel))


def _adapter(options: Mapping[str, Setting], on_a5: bool) -> tuple[str, ...]:
    def switch(name: str) -> str:
        return f"{name.replace('_', '-')}={bool(options.get(name))}"

    arch = f"compile-on-910-95={on_a5}"
    return (
        *(["--triton-linearize"] if options.get("enable_linearize") else []),
        f"--discrete-mask-access-conversion={arch} {switch('force_simt_template')}",
        "--triton-to-annotation",
        f"--triton-to-unstructure={arch} {switch('force_simt_template')}",
        *("--triton-to-hivm", "--triton-to-hfusion", "--triton-to-llvm", "--bubble-up-operation"),
        "--triton-to-linalg=global-kernel=false named-ops=True "
        f"{switch('enable_nd2nz_on_vector')} {switch('enable_select_analysis')} {arch}",
    )


def _compiler(
    options: Mapping[str, Setting], chip: Chip, on_a5: bool, all_blocks_parallel: bool
) -> tuple[str, ...]:
    flags = [f"--target={chip.name}"]
    for name, (flag, allowed) in FLAGS.items():
        value = options.get(name, _DEFAULTS.get(name))
        if value is None or (on_a5 and name in _NOT_ON_A5):
            continue
        if isinstance(value, float) or value not in allowed:
            raise BadOption(f"the launch option {name} cannot be {value!r:.40}")
        flags.append(f"--{flag}={value if isinstance(value, str) else int(value)}")
    if all_blocks_parallel:
        flags.append("--enable-auto-blockify-loop")
    if not on_a5:
        flags.append("--enable-hivm-compile=true")
    return (*flags, "--enable-hfusion-compile=true", "--enable-triton-kernel-compile=true")
