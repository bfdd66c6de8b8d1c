"""The `tab` command. Each subcommand is the `command` of the module with its name, imported on use."""

from __future__ import annotations

import importlib
import pkgutil
import traceback
from typing import Any

import click

from ascendbench.about import __version__
from ascendbench.errors import TabError

PASSED, REJECTED, INCONCLUSIVE = 0, 1, 2
# As a shell reports a command that Ctrl-C ended.
_INTERRUPTED = 130


class _Commands(click.Group):
    """`tab --help` imports every command's module, so those import the library inside their functions."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> Any:
        """Left alone, Python and click would end all of these with 1, which says that a port is rejected."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(_INTERRUPTED)
        except (TabError, OSError) as error:
            click.echo(f"error: {error}", err=True)
        except Exception:
            traceback.print_exc()
        ctx.exit(INCONCLUSIVE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tab")
def main() -> None:
    """Port production Triton kernels to the Ascend 910B, and grade the ports on a CPU.

    Exit codes: 0 passed, 1 rejected, 2 bad usage or inconclusive.
    """
