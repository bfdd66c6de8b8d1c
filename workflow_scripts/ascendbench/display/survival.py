"""How the unmodified kernels fare, on a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table

from ascendbench.schemas.survival import CAUSES, Survival


def show(survivals: Sequence[Survival]) -> None:
    """A column for each release."""
    table = Table("", *(survival.label for survival in survivals), title=f"Upstream on {survivals[0].soc}")
    totals = [survival.totals for survival in survivals]
    table.add_row("Survive", *(f"{total.survived} of {total.tasks}" for total in totals), end_section=True)
    for cause in CAUSES:
        table.add_row(cause.replace("_", " ").capitalize(), *(str(total.by_cause[cause]) for total in totals))
    table.add_row("Inconclusive", *(str(total.inconclusive) for total in totals))
    console = Console(highlight=False)
    console.print(table)
    console.print("Each kernel that does not survive is counted at its first obstacle.")
