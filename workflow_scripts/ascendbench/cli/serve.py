"""`tab serve`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from ascendbench.cli import _options
from ascendbench.errors import TabError

_POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.option(
    "--host", default="127.0.0.1", help="Any but loopback needs TAB_TOKEN, a secret and full isolation."
)
@click.option("--port", type=click.IntRange(0, 65535), default=8910, help="0 takes a free one.")
@click.option("--workers", type=_POSITIVE, help="Grades at a time.  [default: one a core]")
@click.option(
    "--queue", "queue_size", type=_POSITIVE, default=256, help="The most samples that are under way or wait."
)
@click.option("--max-request-mib", type=_POSITIVE, default=16, help="The largest request.")
@click.option(
    "--verdicts/--no-verdicts",
    default=None,
    help="Answer with whole verdicts, which show the hidden cases' sizes.  [default: without a token]",
)
@_options.suite
@_options.soc
@_options.release
@_options.config
def command(
    host: str,
    port: int,
    workers: int | None,
    queue_size: int,
    max_request_mib: int,
    verdicts: bool | None,
    suite: str | None,
    soc: str | None,
    release: str | None,
    config_file: Path | None,
) -> None:
    """Grade completions over HTTP. With TAB_TOKEN set, clients must send that token."""
    try:
        import uvicorn

        from ascendbench.serving.app import create_app
    except ModuleNotFoundError as error:
        raise TabError(
            f"`tab serve` needs {error.name}. Install this package with its extra `serve`."
        ) from None
    from ascendbench.integrity.confinement import probe
    from ascendbench.serving.guard import listening, require_safe
    from ascendbench.serving.queue import GradeQueue

    settings = _options.settings_of(config_file, suite=suite, soc=soc, release=release)
    token = os.environ.pop("TAB_TOKEN", "").strip() or None
    require_safe(host, token, settings)
    # On loopback too, since a proxy may stand in front.
    settings.require_full_isolation |= probe().level == "full"
    with listening(host, port) as listener:
        settings.toolchain_in_use().install()
        app = create_app(
            settings,
            GradeQueue(settings, workers, queue_size),
            token=token,
            max_bytes=max_request_mib << 20,
            verdicts=token is None if verdicts is None else verdicts,
        )
        address = f"[{host}]" if ":" in host else host
        click.echo(
            f"Serving on http://{address}:{listener.getsockname()[1]}, with a manual at /docs.", err=True
        )
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
