"""A submission as one file: packing it, validating it and unpacking it. No port is ever run."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ascendbench.common.files import digest, write_atomic
from ascendbench.common.messages import counted, printable
from ascendbench.common.models import validate
from ascendbench.common.python_source import decode_source, read_source
from ascendbench.common.textfiles import decode_text
from ascendbench.completions.extraction import port_or_nothing
from ascendbench.errors import HarnessFault, TabError
from ascendbench.integrity.imports import ONE_FILE
from ascendbench.integrity.static_check import check_source
from ascendbench.manifest import MANIFEST, MAX_MANIFEST_BYTES, SolutionManifest
from ascendbench.schemas.findings import Finding, unique
from ascendbench.submissions import containers
from ascendbench.submissions.helpers import absent_modules, modules_left_out
from ascendbench.submissions.json_lines import CompletionFile, is_json_lines
from ascendbench.submissions.layout import (
    SOLUTION,
    SolutionFile,
    check_sample_name,
    find_solutions,
    folder_name,
    resolve_task,
)

_Writer = Callable[[dict[str, bytes]], bytes]


class InvalidSubmission(TabError):
    """The file could be read, and is not a sound submission."""


class Occupied(TabError):
    """The folder to unpack into holds something else."""


@dataclass(frozen=True)
class PackedPort:
    manifest: SolutionManifest
    sample: str | None
    source: bytes

    @property
    def folder(self) -> str:
        return "/".join(filter(None, (self.manifest.task_id, self.sample)))

    def files(self) -> dict[str, bytes]:
        contents = {MANIFEST: self.manifest.to_yaml().encode(), SOLUTION: self.source}
        return {f"{self.folder}/{name}": content for name, content in contents.items()}

    @property
    def name(self) -> str:
        return f"{self.folder}/{SOLUTION}"

    def static_findings(self) -> list[Finding]:
        try:
            return check_source(decode_source(self.source, "the file"), self.name)
        except TabError as error:
            return [Finding(kind="syntax_error", message=str(error), file=self.name)]

    def absent_modules(self) -> list[Finding]:
        try:
            return absent_modules(decode_source(self.source, self.name), self.name)
        except TabError:
            return []


@dataclass(frozen=True)
class PackedSubmission:
    """An archive whose layout, manifests and hashes are sound. Its ports may still break the static rules."""

    raw: bytes
    ports: list[PackedPort]
    # Where it was made from JSON Lines, those that were left out.
    problems: Sequence[str] = ()
    # Where it was made from a folder, the imports of modules that lie there.
    left_out: Sequence[Finding] = ()

    def static_findings(self) -> list[Finding]:
        return [finding for port in self.ports for finding in port.static_findings()]

    def warnings(self) -> list[Finding]:
        return unique([*self.left_out, *(item for port in self.ports for item in port.absent_modules())])

    def __str__(self) -> str:
        return f"{counted(len(self.ports), 'port')}, sha256 {digest(self.raw)}"


def package(root: Path, out: Path, task: str | None = None, **fields: str) -> PackedSubmission:
    """Pack a port, a suite or JSON Lines. `fields` override the manifests'. Nothing in `root` is changed."""
    if not out.name.lower().endswith((".tar.gz", ".tgz", ".zip")) and out.suffix:
        raise TabError(f"{out} should end in .tar.gz or .zip.")
    if out.is_dir():
        raise TabError(f"{out} is a folder, but the name of a file to write is needed.")
    if out.resolve() == root.resolve():
        raise TabError(f"{out} is the submission itself, which would be lost.")
    if task and is_json_lines(root):
        raise TabError(f"A task was given, as for one port, but each line of {root} names its own.")
    write = containers.write_zip if out.suffix.lower() == ".zip" else containers.write_tar_gz
    if is_json_lines(root):
        submission = _from_completions(root, write, fields)
    else:
        submission = _from_folder(root, task, write, fields)
    write_atomic(out, submission.raw)
    return submission


def _from_folder(root: Path, task: str | None, write: _Writer, fields: dict[str, str]) -> PackedSubmission:
    ports, left_out = [], []
    for solution in find_solutions(root, task):
        ports.append(port := _load_port(solution, fields))
        left_out += modules_left_out(port.source.decode(), port.name, solution.path, root)
    return replace(parse_submission(write(_files_of(ports)), str(root)), left_out=left_out)


def _from_completions(path: Path, write: _Writer, fields: dict[str, str]) -> PackedSubmission:
    file = CompletionFile.read(path)
    ports = []
    for line in file.lines:
        source = port_or_nothing(file.completion(line)).encode()
        stated = {"mode": "model", **fields, "task_id": line.task_id, "files": {SOLUTION: digest(source)}}
        manifest = validate(SolutionManifest, stated, "The options")
        ports.append(PackedPort(manifest, folder_name(str(line.sample)), source))
    return replace(parse_submission(write(_files_of(ports)), str(path)), problems=file.problems)


def read_submission(archive: Path) -> PackedSubmission:
    """JSON Lines are read as the archive that `package` would make of them."""
    if is_json_lines(archive):
        return _from_completions(archive, containers.write_tar_gz, {})
    try:
        with archive.open("rb") as stream:
            raw = stream.read(containers.MAX_ARCHIVE_BYTES + 1)
    except IsADirectoryError:
        raise TabError(f"{archive} is a folder. Make an archive of it with `tab package`.") from None
    except OSError as error:
        raise TabError(f"Cannot read {archive}: {error.strerror}.") from error
    return parse_submission(raw, str(archive))


def parse_submission(raw: bytes, name: str) -> PackedSubmission:
    try:
        return PackedSubmission(raw, _ports_in(containers.read_files(raw)))
    except TabError as error:
        raise InvalidSubmission(f"{name}: {printable(str(error))}") from error


def unpack(archive: Path, destination: Path) -> list[SolutionFile]:
    """Validate, then write a suite folder, all or nothing. The static rules are left to each port's grade.

    `destination` must be new, empty, or the result of unpacking the same ports before.
    """
    ports = read_submission(archive).ports
    files = _files_of(ports)
    try:
        if not (destination.exists() and any(destination.iterdir())):
            _write_folder(destination, files)
    except OSError as error:
        if _contents(destination) != files:  # Otherwise another run got there first.
            raise HarnessFault(f"Cannot unpack into {destination}: {error.strerror}.") from error
    if _contents(destination) != files:
        raise Occupied(f"{destination} already holds other files. Unpack {archive} into an empty folder.")
    return [SolutionFile(p.manifest.task_id, p.sample, destination / p.folder / SOLUTION) for p in ports]


def _write_folder(destination: Path, files: dict[str, bytes]) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=destination.parent) as scratch:
        draft = Path(scratch, "suite")
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        os.rename(draft, destination)


def _contents(folder: Path) -> dict[str, bytes]:
    found = (path for name in (SOLUTION, MANIFEST) for path in folder.rglob(name) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def _files_of(ports: list[PackedPort]) -> dict[str, bytes]:
    return {name: content for port in ports for name, content in port.files().items()}


def _load_port(solution: SolutionFile, fields: dict[str, str]) -> PackedPort:
    # As UTF-8 with LF, so that the editor that saved it leaves no mark on the archive.
    source = read_source(solution.path).encode()
    path = solution.path.with_name(MANIFEST)
    if not path.exists() and (near_miss := next(path.parent.glob("[Mm]anifest.y*ml*"), None)):
        raise TabError(f"{near_miss} should be named {MANIFEST}.")
    stated = SolutionManifest.load(path) if path.exists() else SolutionManifest(task_id=solution.task_id)
    if resolve_task(stated.task_id, path) != solution.task_id:
        raise TabError(f"{path} names {stated.task_id}, but the port is given for {solution.task_id}.")
    current = {"task_id": solution.task_id, "files": {SOLUTION: digest(source)}}
    manifest = validate(SolutionManifest, stated.model_dump() | fields | current, "The options")
    return PackedPort(manifest, solution.sample, source)


def _ports_in(files: dict[str, bytes]) -> list[PackedPort]:
    folders: dict[str, dict[str, bytes]] = {}
    for name, content in files.items():
        folder, _, base = name.rpartition("/")
        if base not in (SOLUTION, MANIFEST) or folder.count("/") > 1:
            advice = f" {ONE_FILE}" if base.endswith(".py") and base != SOLUTION else ""
            raise TabError(
                f"{name!r} does not belong in a submission, which holds only "
                f"<task_id>/[<sample>/]{SOLUTION} and the {MANIFEST} beside each.{advice}"
            )
        folders.setdefault(folder, {})[base] = content
    if not folders:
        raise TabError("it holds no port.")
    if "" in folders and len(folders) > 1:
        raise TabError("it holds both a lone port and task folders.")
    for folder in folders:
        task, _, sample = folder.partition("/")
        if sample and task in folders:
            raise TabError(f"{task} holds both a port and samples.")
    ports = [_port_in(folder, contents) for folder, contents in folders.items()]
    return sorted(ports, key=lambda port: (port.manifest.task_id, port.sample or ""))


def _port_in(folder: str, contents: dict[str, bytes]) -> PackedPort:
    place = {name: f"{folder}/{name}".lstrip("/") for name in (SOLUTION, MANIFEST)}
    if missing := place.keys() - contents.keys():
        raise TabError(f"{place[missing.pop()]} is missing.")
    if len(contents[MANIFEST]) > MAX_MANIFEST_BYTES:
        raise TabError(f"{place[MANIFEST]} is larger than the limit of {MAX_MANIFEST_BYTES:,} bytes.")
    manifest = SolutionManifest.parse(decode_text(contents[MANIFEST], place[MANIFEST]), place[MANIFEST])

    task, _, sample = folder.partition("/")
    task_id = resolve_task(manifest.task_id, place[MANIFEST])
    if task and task != task_id:
        raise TabError(f"{place[MANIFEST]} names {task_id}, but lies in the folder {task}.")
    if sample:
        check_sample_name(sample, task)
    if set(manifest.files) != {SOLUTION}:
        raise TabError(f"{place[MANIFEST]} should list the hash of {SOLUTION}, and no other, under `files`.")
    if manifest.files[SOLUTION].lower() != digest(contents[SOLUTION]):
        raise TabError(f"{place[SOLUTION]} does not match the hash in its manifest. Package it again.")
    return PackedPort(manifest.model_copy(update={"task_id": task_id}), sample or None, contents[SOLUTION])
