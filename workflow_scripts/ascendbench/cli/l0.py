"""`tab l0`: the L0 GEMM tile model."""

from __future__ import annotations

import json
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ascendbench.errors import TabError

if TYPE_CHECKING:
    from ascendbench.tuning.l0.choose import Candidate
    from ascendbench.tuning.l0.constants import Constants
    from ascendbench.tuning.l0.fit import Fit
    from ascendbench.tuning.l0.sweeps import Sweeps

_FILE = click.Path(dir_okay=False, path_type=Path)
_ELEMENT_BYTES = click.IntRange(1, 8)
_POOR_FIT_RMS = 0.05
_SWITCHES = {
    "allow_a": "Also try holding A in L0.",
    "allow_b": "Also try holding B in L0.",
    "allow_dbc": "Also try two L0C buffers (depth 2).",
    "peel": "Allow a k that leaves a shorter last step.",
    "pad": "Allow sizes that are no multiples of 16.",
}
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _gemm_options(function: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--bytes-a", type=_ELEMENT_BYTES, default=2, help="Bytes of an element of A."),
        click.option("--bytes-b", type=_ELEMENT_BYTES, help="Bytes of an element of B.  [default: as A]"),
        click.option("--bytes-c", type=_ELEMENT_BYTES, default=4, help="Bytes of an accumulator."),
        click.option("--row-align", default=16, help="Row alignment in L0C: 32 for int32 on a2a3."),
        *(
            click.option(f"--{key.replace('_', '-')}", is_flag=True, help=text)
            for key, text in _SWITCHES.items()
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _split(options: dict[str, Any]) -> tuple[dict[str, int], dict[str, bool]]:
    """The values of `_gemm_options`, as the arguments of Gemm and of Switches."""
    layout = {name: value for name, value in options.items() if name not in _SWITCHES}
    layout["bytes_b"] = layout["bytes_b"] or layout["bytes_a"]
    return layout, {name: options[name] for name in _SWITCHES}


def _sizes(_context: click.Context, _option: click.Parameter, value: str) -> list[int]:
    try:
        return list(dict.fromkeys(int(size) for size in value.split(",")))
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a list of whole numbers such as 64,128.") from None


def _describe(candidate: Candidate) -> dict[str, Any]:
    tile, cost = candidate
    return {**tile._asdict(), "wall": cost.wall, "load": cost.load, "mad": cost.mad, "drain": cost.drain}


def _print_json(**document: Any) -> None:
    click.echo(json.dumps({"schema_version": 1, **document}, indent=2))


@click.group("l0", context_settings={"show_default": True})
def command() -> None:
    """Predict the best L0 tiling of a matrix product on one cube core."""


@command.command("choose")
@click.argument("shape", nargs=3, type=int, metavar="M N K")
@click.option("--arch", "--soc", default="a2a3", help="a2a3, a5 or the name of a chip.")
@click.option("--constants", "constants_file", type=_FILE, help="Constants, as `tab l0 fit` writes them.")
@click.option("--top", type=click.IntRange(1), default=10, help="How many tilings to list.")
@_gemm_options
@_json_option
def choose_command(
    shape: tuple[int, int, int],
    arch: str,
    constants_file: Path | None,
    top: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Choose a tile for C[M,N] = A[M,K] @ B[K,N], and rank the alternatives."""
    from ascendbench.tuning.l0.choose import Switches, rank
    from ascendbench.tuning.l0.constants import architecture, load_constants
    from ascendbench.tuning.l0.model import Gemm

    layout, switches = _split(options)
    gemm = Gemm(*shape, **layout)
    arch = architecture(arch)
    ranked = rank(gemm, load_constants(arch, constants_file), Switches(**switches))
    if as_json:
        listed = [_describe(candidate) for candidate in ranked[:top]]
        _print_json(arch=arch, gemm=vars(gemm), unit="predicted cycles", best=listed[0], ranked=listed)
        return
    click.echo(f"{gemm} on {arch}: {ranked[0].tile}, the best of {len(ranked)}. Predicted cycles:\n")
    click.echo(f"{'rank':>4}  {'tile':<26}{'wall':>13}{'load':>13}{'mad':>13}{'drain':>13}")
    for place, (tile, cost) in enumerate(ranked[:top], start=1):
        cycles = "".join(f" {value:>12,.0f}" for value in (cost.wall, cost.load, cost.mad, cost.drain))
        click.echo(f"{place:>4}  {tile!s:<26}{cycles}")


@command.command("audit")
@click.argument("old")
@click.argument("new")
@click.option("--arch", "--soc", help="The architecture to take from a file that has both.")
@click.option("--m", default="16,64,128,256,512,2048", callback=_sizes, help="Values of M.")
@click.option("--n", default="16,64,128,256,512,2048", callback=_sizes, help="Values of N.")
@click.option("--k", default="64,128,256,512,2048", callback=_sizes, help="Values of K.")
@_gemm_options
@_json_option
def audit_command(
    old: str,
    new: str,
    arch: str | None,
    m: list[int],
    n: list[int],
    k: list[int],
    as_json: bool,
    **options: Any,
) -> None:
    """List the picks that change from OLD constants to NEW, over a grid of shapes.

    Each is an architecture, a chip or a constants file.
    """
    from ascendbench.tuning.l0.audit import audit
    from ascendbench.tuning.l0.choose import Switches
    from ascendbench.tuning.l0.model import Gemm

    layout, switches = _split(options)
    gemms = [Gemm(*shape, **layout) for shape in product(m, n, k)]
    result = audit(gemms, _constants(old, arch), _constants(new, arch), Switches(**switches))
    if as_json:
        changes = [
            {
                "gemm": vars(one.gemm),
                "old": _describe(one.old),
                "new": _describe(one.new),
                "regret": one.regret,
            }
            for one in result.changes
        ]
        _print_json(compared=result.compared, changes=changes, skipped=result.skipped)
        return
    if result.changes:
        click.echo(f"{'shape':<18}{'old pick':<26}{'new pick':<26}predicted regret of the old pick")
    for change in result.changes:
        regret = "no longer legal" if change.regret is None else f"{change.regret:.3f}"
        click.echo(f"{change.gemm!s:<17} {change.old.tile!s:<26}{change.new.tile!s:<26}{regret}")
    for reason in result.skipped:
        click.echo(f"skipped: {reason}")
    click.echo(f"{len(result.changes)} of {result.compared} picks change.")


def _constants(source: str, arch: str | None) -> Constants:
    from ascendbench.tuning.l0.constants import architectures_in, load_constants

    path = Path(source)
    if not (path.suffix or path.is_file()):
        return load_constants(source)
    held = architectures_in(path)
    if arch is None and len(held) != 1:
        raise TabError(f"{path} has constants for {len(held)} architectures. Choose one with --arch.")
    return load_constants(arch or held[0], path)


@command.command("fit")
@click.argument("sweeps_file", metavar="SWEEPS", type=_FILE)
@click.option("--arch", "--soc", help="a2a3, a5 or a chip.  [default: the file's arch column, or a2a3]")
@click.option("--constants", "constants_file", type=_FILE, help="Start from these, not the built-in ones.")
@click.option("--out", type=_FILE, help="Write the constants to this YAML file.")
@_json_option
def fit_command(
    sweeps_file: Path, arch: str | None, constants_file: Path | None, out: Path | None, as_json: bool
) -> None:
    """Fit the constants to a CSV of measured cycles, and report the residuals.

    The columns are M, N, K, m, n, k and any of load, mad, drain and wall. Optional ones are
    bytes_a, bytes_b, bytes_c, stationarity, depth and arch.
    """
    from ascendbench.tuning.l0.constants import load_constants, write_constants
    from ascendbench.tuning.l0.fit import fit, rms
    from ascendbench.tuning.l0.sweeps import read_sweeps

    sweeps = read_sweeps(sweeps_file, arch)
    if out and out.exists() and out.samefile(sweeps_file):
        raise TabError(f"--out would overwrite the sweeps in {out}. Name another file.")
    base = load_constants(sweeps.arch, constants_file)
    result = fit(sweeps.samples, base)
    error = rms([residual.error for residual in result.residuals])
    if out:
        write_constants(out, sweeps.arch, result.constants.model_dump())
    if as_json:
        _print_json(
            arch=sweeps.arch,
            constants=result.constants.model_dump(),
            status=result.status,
            rms_error=error,
            residuals=[{**vars(residual), "error": residual.error} for residual in result.residuals],
            unused_lines=sweeps.unused_lines,
        )
    else:
        _print_fit(sweeps, base, result)
        click.echo(f"\nWrote {out}." if out else "\nAdd --out FILE to keep these constants.")
    if error > _POOR_FIT_RMS:
        click.echo(f"warning: the model misses these sweeps by {error:.1%} (rms).", err=True)


def _print_fit(sweeps: Sweeps, base: Constants, result: Fit) -> None:
    from ascendbench.tuning.l0.fit import rms

    click.echo(f"Fitted {sweeps.arch} to {len(sweeps.samples)} rows.")
    if sweeps.unused_lines:
        click.echo(f"Left out {len(sweeps.unused_lines)} with no cycles or for another architecture.")
    click.echo(f"\n{'constant':<24}{'before':>10}{'after':>10}")
    for name, status in result.status.items():
        click.echo(
            f"{name:<24}{getattr(base, name):>10.5g}{getattr(result.constants, name):>10.5g}  {status}"
        )
    click.echo(f"\n{'residuals':<12}{'rows':>6}{'rms':>9}{'worst':>9}")
    for quantity in dict.fromkeys(residual.quantity for residual in result.residuals):
        own = [residual for residual in result.residuals if residual.quantity == quantity]
        worst = max(own, key=lambda residual: abs(residual.error))
        spread = rms([residual.error for residual in own])
        click.echo(f"{quantity:<12}{len(own):>6}{spread:>9.2%}{worst.error:>+9.2%}  at line {worst.line}")
