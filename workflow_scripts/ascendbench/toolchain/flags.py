"""The command lines that a release of triton-ascend gives its two tools for a launch's options.

The options come from a stranger, so only known names with values of the right kind reach a command line.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ascendbench.chips import Chip
from ascendbench.errors import HarnessFault
from ascendbench.releases import PINNED, Release, release
from ascendbench.schemas.kernel import Setting
from ascendbench.toolchain.installation import Toolchain
from ascendbench.toolchain.tools import takes_flag

_SWITCH, _COUNT = (False, True), range(1 << 16)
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
# Those of later releases. Each is passed on if the compiler in use has its flag.
LATER_FLAGS: dict[str, tuple[str, tuple[Setting, ...] | range]] = {
    "enable_ubuf_saving": ("enable-ubuf-saving", _SWITCH),
    "storage_align": ("enable-hivm-auto-storage-align", _SWITCH),
    "ops_reorder": ("enable-ops-reorder", _SWITCH),
    "code_motion": ("enable-code-motion", _SWITCH),
    "enable_preload": ("enable-preload", _SWITCH),
    "disable_size_align_for_cast": ("disable-size-align-for-cast", _SWITCH),
    "enable_drop_unit_dims": ("enable-drop-unit-dims", _SWITCH),
    "enable_flatten": ("enable-flatten", _SWITCH),
    "enable_auto_vectorize_v2": ("enable-auto-vectorize-v2", _SWITCH),
}
_NOT_ON_A5 = ("sync_solver", "inject_block_all", "disable_auto_inject_block_sync")
# These would move work to another stream, change the target or write files.
_BARRED = {"stream", "arch", "debug", "extern_libs", "ir_override", "ptx_options", "bisheng_options"}
# Later options that act before any flag is made.
_FOLLOWED = {"has_auto_blockify_blacklist_op"}


class BadOption(ValueError):
    """A launch option that the compiler would refuse."""


@dataclass(frozen=True)
class Flags:
    adapter: tuple[str, ...]
    compiler: tuple[str, ...]


def safe_options(options: Mapping[str, Setting]) -> dict[str, Setting]:
    """For Triton's own code, which puts some of them on a command line as they are."""
    return {
        name: value
        for name, value in options.items()
        if name not in _BARRED and re.fullmatch(r"\w[\w-]*", str(value))
    }


def flags_for(
    options: Mapping[str, Setting],
    chip: Chip,
    all_blocks_parallel: bool = False,
    toolchain: Toolchain | None = None,
) -> Flags:
    """`options` are those that differ from the defaults. The default toolchain is the pinned one."""
    toolchain = toolchain or Toolchain.pinned()
    chosen = _completed(options, chip, toolchain.rules)
    if chosen["force_simt_only"]:
        if chip.arch == "a5":
            raise HarnessFault("The compile check does not cover SIMT-only kernels.")
        raise BadOption(f"{chip.name} has no SIMT mode")
    on_a5 = chip.arch == "a5" or bool(chosen["compile_on_910_95"])
    if toolchain.adapter:
        adapter = _adapter(chosen, on_a5)
    else:
        adapter = (chip.name, json.dumps(safe_options(options)), str(int(all_blocks_parallel)))
    return Flags(adapter, _compiler(chosen, chip, on_a5, all_blocks_parallel, toolchain))


def unused_options(options: Mapping[str, Setting], toolchain: Toolchain) -> list[str]:
    """Those of a later release that an emulation accepts, and cannot pass on."""
    if not toolchain.is_emulated:
        return []
    later = options.keys() - release().options.defaults.keys() - _FOLLOWED
    return sorted(
        name
        for name in later
        if name not in LATER_FLAGS or not takes_flag(toolchain, f"--{LATER_FLAGS[name][0]}")
    )


def _completed(options: Mapping[str, Setting], chip: Chip, rules: Release) -> dict[str, Setting]:
    """With the release's defaults, and with what one option means for another."""
    chosen = rules.options.defaults_on(chip.arch)
    given = options.keys() & (chosen.keys() - set(rules.options.ignored))
    chosen |= {name: options[name] for name in given if options[name] is not None or name == "multibuffer"}
    if rules.num_stages.sets_multibuffer and chosen["num_stages"] == 1:
        chosen["multibuffer"] = False
    chosen["force_simt_only"] = chosen["force_simt_only"] or chosen["compile_mode"] == "simt_only"
    if chip.arch == "a5" and chosen["compile_mode"] != "simd":
        chosen["force_simt_template"] = True
    return chosen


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
    options: Mapping[str, Setting], chip: Chip, on_a5: bool, all_blocks_parallel: bool, toolchain: Toolchain
) -> tuple[str, ...]:
    flags = [f"--target={chip.name}"]
    for name, (flag, allowed) in (FLAGS | LATER_FLAGS).items():
        value = options.get(name)
        if value is None or (on_a5 and name in _NOT_ON_A5):
            continue
        if isinstance(value, float) or value not in allowed:
            raise BadOption(f"the launch option {name} cannot be {value!r:.40}")
        if name in FLAGS or takes_flag(toolchain, f"--{flag}"):
            flags.append(f"--{flag}={value if isinstance(value, str) else int(value)}")
    if options["sync_solver"] is not None and toolchain.release != PINNED and not on_a5:
        flags.append(f"--enable-hivm-cross-core-gss={int(bool(options['sync_solver']))}")
    if all_blocks_parallel:
        flags.append("--enable-auto-blockify-loop")
    if not on_a5:
        flags.append("--enable-hivm-compile=true")
    return (*flags, "--enable-hfusion-compile=true", "--enable-triton-kernel-compile=true")
