"""The schema of `config/config.yaml`, which holds the defaults and explains each key."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, field_validator

from ascendbench import paths
from ascendbench.chips import chip
from ascendbench.common.files import digest, file_digest
from ascendbench.common.models import Model, validate
from ascendbench.common.textfiles import as_meant, parse_yaml, read_text, read_yaml
from ascendbench.corpus import catalogue, suites
from ascendbench.errors import TabError
from ascendbench.releases import PINNED, release
from ascendbench.toolchain.installation import Toolchain
from ascendbench.toolchain.probing import OwnInstallation

DEFAULT_SECRET = "public"
# The files of `config/` that a verdict depends on.
GRADING_CONFIGS = ("tolerances.yaml", "chips.yaml", "toolchain.yaml", "releases.yaml", "cost.yaml")
# Those that can change a verdict, beside the secret.
GRADING_SETTINGS = ("soc", "release", "hidden_cases", "limits", "require_full_isolation")
# JSON, which carries the settings to each job, has no infinity.
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
# No shell expands a `~` in a config file.
UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]
MutantKind = Literal[
    "swap_operator",
    "flip_comparison",
    "shift_boundary",
    "shift_constant",
    "shift_index",
    "drop_store",
    "drop_mask",
    "skip_trip",
    "narrow_accumulator",
    "narrow_intermediate",
    "approximate_function",
    "narrow_offset",
    "ignore_stride",
    "capped_grid",
]


class GradeLimits(Model):
    record_seconds: Seconds
    replay_seconds: Seconds
    large_replay_seconds: Seconds = 300
    compile_seconds: PositiveInt = 600
    check_seconds: Seconds
    memory_mib: PositiveInt


class AuditSettings(Model):
    mutants: PositiveInt
    seed: str
    kinds: list[MutantKind] | None = None


class DeviceSettings(Model):
    backend: Literal["npu", "gpu"]
    python: str | None
    environment: UserPath | None
    warmup_calls: PositiveInt
    timed_calls: PositiveInt
    checked_calls: PositiveInt
    kernel_details: bool
    call_seconds: Seconds
    job_minutes: PositiveInt
    cores: PositiveInt
    memory_mib: PositiveInt
    partition: str | None
    gres: str | None
    retries: NonNegativeInt

    def environment_digest(self) -> str:
        """A script that only the nodes have is known by its name."""
        return _file_id(self.environment) if self.environment else ""


class TuningSettings(Model):
    top: PositiveInt
    cost_model: Literal["auto", "builtin", "triton-ascend"]
    triton_ascend: UserPath | None
    l0_constants: UserPath | None
    constants: UserPath | None = None

    def anchored(self, folder: Path) -> TuningSettings:
        named = {key: getattr(self, key) for key in ("triton_ascend", "l0_constants", "constants")}
        return self.model_copy(update={key: path and folder / path for key, path in named.items()})

    def cost_model_file(self, installation: Path | None = None) -> Path | None:
        """Where triton-ascend's own cost model would be. `installation` stands in if none is configured."""
        folder = self.triton_ascend or installation
        return folder and folder / "triton/backends/ascend/runtime/costmodel_runtime.py"

    def models_id(self) -> str:
        """Changes with the cost model and with the content of the files named, but not with their paths."""
        files = (_file_id(self.l0_constants), _file_id(self.cost_model_file()))
        return digest(self.cost_model, self.constants_id(), *files)

    def constants_id(self) -> str:
        """The part of `models_id` that a verdict's predictions depend on."""
        return _file_id(self.constants)


def _file_id(path: Path | None) -> str:
    return file_digest(path) if path and path.is_file() else str(path and path.name)


class ShardSettings(Model):
    ports: PositiveInt = 500
    cores: PositiveInt = 4


class ToolchainSettings(Model):
    path: UserPath | None = None


class Settings(Model):
    solutions: list[UserPath] | None
    suite: str | None = None
    tasks: list[str] | None
    soc: str
    release: str = PINNED
    toolchain: ToolchainSettings = ToolchainSettings()
    secret_file: UserPath | None
    hidden_cases: NonNegativeInt
    require_full_isolation: bool
    limits: GradeLimits
    cache_mib: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 2048
    shards: ShardSettings = ShardSettings()
    local_files: dict[str, UserPath]
    audit: AuditSettings
    tuning: TuningSettings
    device: DeviceSettings

    @field_validator("solutions", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [str(value)] if isinstance(value, str | int | Path) else value

    @field_validator("tasks", mode="before")
    @classmethod
    def _resolved(cls, value: Any) -> Any:
        names = value.replace("，", ",").split(",") if isinstance(value, str) else value
        if not isinstance(names, list):
            return names
        stripped = (str(name).strip() for name in names)
        return sorted({catalogue.resolve(name) for name in stripped if name}) or None

    @field_validator("suite")
    @classmethod
    def _known_suite(cls, name: str | None) -> str | None:
        if name is not None:
            suites.suite(name)
        return name

    @field_validator("soc")
    @classmethod
    def _known_chip(cls, value: str) -> str:
        return chip(value).name

    @field_validator("release", mode="before")
    @classmethod
    def _known_release(cls, value: Any) -> str:
        """YAML reads 3.6 as a number."""
        return PINNED if value is None else release(value).name

    @field_validator("local_files")
    @classmethod
    def _pinned_projects(cls, files: dict[str, Path]) -> dict[str, Path]:
        if not files:
            return files
        known = set(read_yaml(paths.CONFIG / "upstream.yaml")["archives"])
        for pins in read_yaml(paths.CONFIG / "toolchain.yaml")["wheels"].values():
            known.update(pin["project"] for pin in pins)
        if unknown := files.keys() - known:
            raise ValueError(f"nothing named {min(unknown)!r} is downloaded, only {', '.join(sorted(known))}")
        return files

    def anchored(self, start: Path = Path()) -> Settings:
        """With absolute paths, for a process in another folder. Relative ones count from `start`."""
        folder = start.absolute()
        absolute = {
            "solutions": self.solutions and [folder / path for path in self.solutions],
            "secret_file": self.secret_file and folder / self.secret_file,
            "toolchain": ToolchainSettings(path=self.toolchain.path and folder / self.toolchain.path),
            "tuning": self.tuning.anchored(folder),
            "local_files": {name: folder / path for name, path in self.local_files.items()},
            "device": self.device.model_copy(
                update={"environment": self.device.environment and folder / self.device.environment}
            ),
        }
        return self.model_copy(update=absolute)

    def for_release(self, name: str) -> Settings:
        """With the pinned toolchain, since the user's own is for one release only."""
        return self.model_copy(update={"release": name, "toolchain": ToolchainSettings()})

    @property
    def is_emulated(self) -> bool:
        return self.release != PINNED and self.toolchain.path is None

    def toolchain_id(self) -> str:
        """Changes with the content of the user's installation, but not with its path."""
        own = self.own_installation()
        return own.content_id() if own else ""

    def own_installation(self) -> OwnInstallation | None:
        own = OwnInstallation.at(self.toolchain.path) if self.toolchain.path else None
        if own and own.release != self.release:
            raise TabError(
                f"The release is set to {self.release}, but toolchain.path holds triton-ascend "
                f"{own.release}. Leave one of the two out."
            )
        return own

    def toolchain_in_use(self) -> Toolchain:
        return replace(
            Toolchain.pinned(self.local_files),
            release=self.release,
            own=self.own_installation(),
            is_confined=self.require_full_isolation,
        )

    def suite_name(self) -> str:
        if self.suite:
            return self.suite
        return suites.holding(self.tasks) if self.tasks else suites.DEFAULT

    def scored_tasks(self) -> list[str]:
        """The denominator of a score."""
        return suites.suite(self.suite_name()).tasks

    def selected_tasks(self) -> list[str]:
        offered = suites.offered(self.suite_name())
        if outside := sorted(set(self.tasks or []) - set(offered)):
            raise TabError(
                f"{outside[0]} is in the suite {suites.holding(outside[:1])}, not in {self.suite}."
            )
        return self.tasks or offered

    def secret(self) -> str:
        """It is read on use, so that it reaches no command line, log or record."""
        if secret := os.environ.get("TAB_SECRET"):
            return secret
        if self.secret_file is None:
            return DEFAULT_SECRET
        if not (secret := read_text(self.secret_file).strip()):
            raise TabError(f"The secret file {self.secret_file} is empty.")
        return secret

    def secret_id(self) -> str:
        """Tells runs with different secrets apart, without giving one away."""
        return "default" if self.secret() == DEFAULT_SECRET else digest("id of a secret", self.secret())[:16]


def load_settings(file: Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The defaults, then the file, then the overrides."""
    document = read_yaml(paths.CONFIG / "config.yaml")
    own = parse_yaml(as_meant(read_text(file)), str(file)) if file else None
    for layer in (own, overrides):
        if not isinstance(layer, Mapping | None):
            raise TabError(f"{file} must hold `key: value` lines.")
        document = _merged(document, layer)
    settings = validate(Settings, document, str(file or "config"))
    if document["release"] is None and settings.toolchain.path:
        settings.release = OwnInstallation.at(settings.toolchain.path).release
    settings.own_installation()
    return settings


def _merged(base: Any, layer: Any) -> Any:
    if isinstance(base, Mapping) and layer is None:
        return base  # A section whose keys are all commented out.
    if not (isinstance(base, Mapping) and isinstance(layer, Mapping)):
        return layer
    return {**base, **{key: _merged(base.get(key), value) for key, value in layer.items()}}
