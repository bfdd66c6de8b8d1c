import platform
import zipfile

import pytest

from ascendbench.common.files import file_digest
from ascendbench.errors import HarnessFault, TabError
from ascendbench.store import downloads
from ascendbench.toolchain import installation


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """A tiny wheel, pinned as the whole toolchain, with no index to fall back on."""
    path = tmp_path / "demo-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("demo.py", "VALUE = 1\n")
        archive.writestr("demo-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n")
        archive.writestr("demo-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("demo-1.0.dist-info/RECORD", "")
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "pip_settings", lambda: {"no-index": "1", "retries": "0"})
    pin_only(monkeypatch, path)
    return path


def pin_only(monkeypatch, path):
    pin = downloads.FilePin(project="demo", version="1.0", filename=path.name, sha256=file_digest(path))
    monkeypatch.setattr(installation, "wheel_pins", lambda: [pin])


def test_install_is_done_once_and_heals_a_damaged_folder(wheel, monkeypatch):
    monkeypatch.setenv("PIP_USER", "1")
    assert not installation.installed()
    folder = installation.install({"demo": wheel})
    assert folder == installation.location()
    inode = folder.stat().st_ino
    assert installation.install().stat().st_ino == inode
    (folder / "demo.py").write_text("")
    assert not installation.installed()
    installation.install()
    assert (folder / "demo.py").read_text() == "VALUE = 1\n"


def test_a_failed_install_leaves_no_folder(wheel, monkeypatch):
    wheel.write_bytes(b"not a wheel")
    pin_only(monkeypatch, wheel)
    with pytest.raises(HarnessFault, match="pip could not install"):
        installation.install({wheel.name: wheel})
    assert [path for path in installation.location().parent.iterdir() if path.is_dir()] == []


def test_an_unknown_local_wheel_is_refused(wheel):
    with pytest.raises(TabError, match="no wheel named 'typo'"):
        installation.install({"typo": wheel})


def test_each_machine_has_the_same_versions_in_a_folder_of_its_own(monkeypatch):
    folders = set()
    for machine in ("x86_64", "aarch64"):
        monkeypatch.setattr(platform, "machine", lambda machine=machine: machine)
        pins = installation.wheel_pins()
        assert {pin.project: pin.version for pin in pins} == installation.versions()
        assert all(pin.filename.endswith((f"{machine}.whl", "any.whl")) for pin in pins)
        folders.add(installation.location())
    assert len(folders) == 2


def test_an_unsupported_platform_is_named(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    assert not installation.installed()
    with pytest.raises(HarnessFault, match=r"on Linux \(x86_64 or aarch64\).* on Darwin"):
        installation.install()
