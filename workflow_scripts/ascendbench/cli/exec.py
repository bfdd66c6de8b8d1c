"""`tab exec`: run a script written for a card, on the CPU."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import click

from ascendbench.cli import _options
from ascendbench.errors import TabError


@click.command("exec", context_settings={"allow_interspersed_args": False})
@click.option(
    "--dialect",
    type=click.Choice(["ascend", "gpu"]),
    default="ascend",
    show_default=True,
    help="The front end: triton-ascend with `npu` tensors, or stock Triton with `cuda` tensors.",
)
@click.option(
    "--check", is_flag=True, help="Also apply the Ascend compiler and the device rules to each launch."
)
@click.option("--soc", help="The chip that the script sees.  [default: Ascend910B2]")
@_options.release
@click.option("--report", "report_path", type=click.Path(path_type=Path), help="Write a JSON report here.")
@_options.config
@click.option("-m", "is_module", is_flag=True, help="Run a module, as `python -m` does.")
@click.argument("script", metavar="(SCRIPT | -m MODULE)")
@click.argument("arguments", metavar="[ARGS]...", nargs=-1, type=click.UNPROCESSED)
def command(
    dialect: Literal["ascend", "gpu"],
    check: bool,
    soc: str | None,
    release: str | None,
    report_path: Path | None,
    config_file: Path | None,
    is_module: bool,
    script: str,
    arguments: tuple[str, ...],
) -> None:
    """Run a script or test suite written for an NPU or a GPU, with its kernels on the CPU.

    It exits as the script does, or with 1 after an error finding, or with 2 if the script needs something
    that the CPU executor lacks. Options after SCRIPT or MODULE are the script's.
    """
    from ascendbench.common.files import write_json
    from ascendbench.scripts.runner import CHECKING, JOURNALLING, execute, target_for

    if not is_module and not Path(script).exists():
        raise TabError(f"{script}: no such script. To run a module, use -m {script}.")
    if soc and dialect == "gpu":
        raise TabError("--soc names an Ascend chip, so it does not go with --dialect gpu.")
    if release and dialect == "gpu":
        raise TabError("--release names a triton-ascend, so it does not go with --dialect gpu.")
    if check and dialect == "gpu":
        raise TabError("--check needs the Ascend front end's TTIR, so it does not go with --dialect gpu.")
    if report_path and report_path.is_dir():
        raise TabError(f"--report {report_path} is a folder. Name a file.")
    if report_path and report_path.resolve() == Path(script).resolve():
        raise TabError(f"--report {report_path} would overwrite the script.")
    device = CHECKING if check else JOURNALLING
    settings = _options.settings_of(config_file, soc=soc, release=release)
    target = target_for(dialect, settings.soc)
    report = execute([*(["-m"] if is_module else []), script, *arguments], target, device, settings)
    for finding in report.findings:
        click.echo(f"{finding.severity}: {finding} [{finding.kind}]", err=True)
    for fault in report.faults:
        click.echo(f"inconclusive: {fault}", err=True)
    if report_path:
        write_json(report_path, report.model_dump(mode="json"))
    raise SystemExit(report.exit_code)
