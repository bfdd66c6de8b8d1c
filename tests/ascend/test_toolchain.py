import os
import platform
import zipfile
from pathlib import Path

import pytest

from ascendbench.common.files import file_digest
from ascendbench.errors import HarnessFault, TabError
from ascendbench.store import downloads, pip_config
from ascendbench.toolchain import pins
from ascendbench.toolchain.installation import Toolchain


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """A tiny wheel to be the whole toolchain, with no index to fall back on."""
    path = tmp_path / "demo-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("demo.py", "VALUE = 1\n")
        archive.writestr("demo-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n")
        archive.writestr("demo-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("demo-1.0.dist-info/RECORD", "")
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pip_config, "pip_settings", lambda: {"no-index": "1", "retries": "0"})
    return path


def toolchain_of(path, name="demo"):
    pin = downloads.FilePin(project="demo", version="1.0", filename=path.name, sha256=file_digest(path))
    return Toolchain(path.with_name("cache") / "toolchain" / "demo", [pin], {name: path})


def test_it_is_installed_once_and_neither_a_new_date_nor_damaged_bytecode_repeats_that(wheel, monkeypatch):
    monkeypatch.setenv("PIP_USER", "1")
    toolchain = toolchain_of(wheel)
    assert toolchain.installation() is None
    first = toolchain.install()
    (toolchain.folder / "demo.py").touch()
    assert toolchain.install() == toolchain.installation(thorough=True) == first
    (compiled,) = toolchain.folder.rglob("*.pyc")
    compiled.write_bytes(compiled.read_bytes()[:-4] + b"????")
    assert toolchain.installation() == first and not compiled.exists()


def same_size_and_date(path):
    before = path.stat()
    path.write_text("VALUE = 2\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def broken_inventory(path):
    path.with_name("inventory.json").write_text("{")


def test_damage_is_seen_and_repaired(wheel):
    toolchain = toolchain_of(wheel)
    installations = [toolchain.install()]
    for damage in (same_size_and_date, Path.unlink, broken_inventory):
        damage(toolchain.folder / "demo.py")
        assert toolchain.installation() is None, damage.__name__
        installations.append(toolchain.install())
        assert (toolchain.folder / "demo.py").read_text() == "VALUE = 1\n"
    assert len(set(installations)) == len(installations)


def test_a_failed_install_leaves_no_folder(wheel):
    wheel.write_bytes(b"not a wheel")
    toolchain = toolchain_of(wheel, wheel.name)
    with pytest.raises(HarnessFault, match="pip could not install"):
        toolchain.install()
    assert [path for path in toolchain.folder.parent.iterdir() if path.is_dir()] == []


def test_an_unknown_local_wheel_is_refused(wheel):
    with pytest.raises(TabError, match="no wheel named 'typo'"):
        toolchain_of(wheel, "typo")


def test_each_machine_has_the_same_versions_in_a_folder_of_its_own(monkeypatch):
    folders = set()
    for machine in ("x86_64", "aarch64"):
        monkeypatch.setattr(platform, "machine", lambda machine=machine: machine)
        toolchain = Toolchain.pinned()
        assert {pin.project: pin.version for pin in toolchain.pins} == pins.versions()
        assert all(pin.filename.endswith((f"{machine}.whl", "any.whl")) for pin in toolchain.pins)
        folders.add(toolchain.folder)
    assert len(folders) == 2


def test_an_unsupported_platform_is_named(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    with pytest.raises(HarnessFault, match=r"on Linux \(x86_64 or aarch64\).* on Darwin"):
        Toolchain.pinned()
