"""The schema of `[tool.ascendbench]` in a pyproject.toml."""

from __future__ import annotations

from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, PositiveInt, field_validator

from ascendbench.common.models import Model
from ascendbench.projects.kinds import PRESETS, known_kind
from ascendbench.store.downloads import FilePin

Kind = Annotated[str, AfterValidator(known_kind)]
# Windows users write backslashes.
RelativePath = Annotated[str, AfterValidator(lambda path: str(PurePosixPath(path.replace("\\", "/"))))]
Names = Annotated[list[str], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]


class _Table(Model):
    """Keys may have dashes, as is usual in a pyproject.toml."""

    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), populate_by_name=True)


class Waiver(_Table):
    kind: Kind
    # A file, a folder or a pattern, from the folder of the settings.
    file: RelativePath
    # Any line of the statement. Without it, the whole file.
    line: PositiveInt | None = None
    reason: str = ""


class Imports(_Table):
    """What stands in for the things that the code imports on a machine with a card."""

    paths: list[RelativePath] = []
    downloads: list[FilePin] = []
    partial: Names = []
    unavailable: Names = []
    # By module, the constants of one that a build would have written.
    modules: dict[str, dict[str, str | bool | int | float]] = {}
    # By group, as in `[project.entry-points]`.
    entry_points: dict[str, dict[str, str]] = {}

    @property
    def is_empty(self) -> bool:
        return not self.model_dump(exclude_defaults=True)


class Tests(_Table):
    # Patterns for the files that run as one test each, as `python FILE` would run them.
    scripts: Names = []
    # A test that asks torch for a larger tensor is skipped.
    max_tensor_mib: PositiveInt | None = None


class ProjectConfig(_Table):
    schema_version: Literal[1] = 1
    # A known project, whose settings these add to.
    project: str | None = None
    soc: str | None = None
    release: str | None = None
    preset: str = "default"
    severity: dict[Kind, Literal["error", "warning", "off"]] = {}
    waivers: list[Waiver] = []
    imports: Imports = Imports()
    tests: Tests = Tests()

    @field_validator("preset")
    @classmethod
    def _known_preset(cls, name: str) -> str:
        if name not in PRESETS:
            raise ValueError(f"{name!r} is no preset. They are {' and '.join(PRESETS)}")
        return name


class Project(Model):
    config: ProjectConfig = ProjectConfig()
    # The paths in `config` count from here.
    folder: Path
    # The top of the repository. Findings give their paths from here.
    root: Path

    def shown(self, path: Path) -> str:
        """The same on every machine. A file outside the repository keeps only its name."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name

    def matches(self, path: Path, pattern: str) -> bool:
        """Whether the file, or a folder that holds it, fits a pattern of the settings."""
        if not path.is_relative_to(self.folder):
            return path.name == pattern
        relative = path.relative_to(self.folder)
        return any(fnmatchcase(part.as_posix(), pattern) for part in (relative, *relative.parents))
