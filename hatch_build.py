"""Ships the workflow inside the wheel, where `ascendbench/paths.py` looks for it.

A plain force-include would also ship `__pycache__`, and would give an editable install a frozen copy.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WORKFLOW = (
    "Snakefile",
    "workflow_scripts/*.py",
    "rules/*.smk",
    "config/*.yaml",
    "config/projects/*.toml",
    "profiles/*/*",
    "tasks/*/*",
    "examples/solutions/*/*",
)


class ShipWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for path in (path for pattern in WORKFLOW for path in root.glob(pattern) if path.is_file()):
            build_data["force_include"][str(path)] = f"ascendbench/workflow/{path.relative_to(root)}"
