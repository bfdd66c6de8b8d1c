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
@click.option("--no-run", is_flag=True, help="With --check: compile, check and price launches, but run none.")
@click.option("--soc", help="The chip that the script sees.  [default: Ascend910B2]")
@_options.release
@click.option(
    "--project",
    metavar="NAME|FILE",
    help="Settings and stand-ins for a repository: vllm-ascend, sgl-kernel-npu, or a TOML file.",
)
@click.option("--preset", metavar="strict", help="Make errors of the optimisation rules.")
@click.option("--baseline", type=_options.PATH, help="Let the findings in this file pass.")
@click.option("--write-baseline", type=_options.PATH, help="Write the findings here, as known ones.")
@click.option("--sarif", type=_options.PATH, help="Write the findings here, as SARIF.")
@click.option("--report", "report_path", type=_options.PATH, help="Write a JSON report here.")
@_options.config
@click.option("-m", "is_module", is_flag=True, help="Run a module, as `python -m` does.")
@click.argument("script", metavar="(SCRIPT | -m MODULE)")
@click.argument("arguments", metavar="[ARGS]...", nargs=-1, type=click.UNPROCESSED)
def command(
    dialect: Literal["ascend", "gpu"],
    check: bool,
    no_run: bool,
    soc: str | None,
    release: str | None,
    project: str | None,
    preset: str | None,
    baseline: Path | None,
    write_baseline: Path | None,
    sarif: Path | None,
    report_path: Path | None,
    config_file: Path | None,
    is_module: bool,
    script: str,
    arguments: tuple[str, ...],
) -> None:
    """Run a script or test suite written for an NPU or a GPU, with its kernels on the CPU.

    It exits as the script does, or with 1 after an error finding, or with 2 if the script needs something
    that the CPU executor lacks. Options after SCRIPT or MODULE are the script's. Severities and waivers come
    from [tool.ascendbench] in the nearest pyproject.toml, and from comments.
    """
    from ascendbench.cli._exec_files import Outputs
    from ascendbench.display.script import ending_lines, prediction_lines
    from ascendbench.projects.baseline import Baseline
    from ascendbench.projects.loading import load_project
    from ascendbench.projects.policy import Policy
    from ascendbench.scripts import runner

    if not is_module and not Path(script).exists():
        raise TabError(f"{script}: no such script. To run a module, use -m {script}.")
    if no_run and not check:
        raise TabError("--no-run goes with --check. Without that, nothing would be done with a launch.")
    if dialect == "gpu":
        _refuse_ascend_options(soc, release, check)
    outputs = Outputs(report_path, sarif, write_baseline)
    outputs.check(Path(script), baseline)
    starts = [Path()] if is_module else [Path(script).parent, Path()]
    policy = Policy(
        project=load_project(starts, project, preset),
        baseline=Baseline.load(baseline) if baseline and not write_baseline else None,
        knows_all=write_baseline is not None,
    )
    own = policy.project.config
    settings = _options.settings_of(config_file, soc=soc or own.soc, release=release or own.release)
    if no_run:
        own.tests.max_tensor_mib = None  # Large tensors take no memory then.
    device = runner.JOURNALLING
    if check:
        device = runner.NOT_RUNNING if no_run else runner.CHECKING
    python_arguments = ["-m", script, *arguments] if is_module else [script, *arguments]
    report = runner.execute(
        python_arguments, runner.target_for(dialect, settings.soc), device, settings, policy
    )
    for line in (*(prediction_lines(report) if no_run else ()), *ending_lines(report)):
        click.echo(line, err=True)
    outputs.write(report, policy)
    raise SystemExit(report.exit_code)


def _refuse_ascend_options(soc: str | None, release: str | None, check: bool) -> None:
    if soc:
        raise TabError("--soc names an Ascend chip, so it does not go with --dialect gpu.")
    if release:
        raise TabError("--release names a triton-ascend, so it does not go with --dialect gpu.")
    if check:
        raise TabError("--check needs the Ascend front end's TTIR, so it does not go with --dialect gpu.")
