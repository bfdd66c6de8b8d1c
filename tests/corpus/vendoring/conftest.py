import io
import tarfile
import textwrap
import zipfile

import pytest


@pytest.fixture
def make_archive(tmp_path, monkeypatch):
    """Packs {path: source} as a wheel or an sdist of a made-up engine."""
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))

    def make(files, sdist=False):
        sources = {name: textwrap.dedent(text).lstrip("\n").encode() for name, text in files.items()}
        path = tmp_path / ("engine-1.0.tar.gz" if sdist else "engine-1.0-py3-none-any.whl")
        if sdist:
            with tarfile.open(path, "w:gz") as archive:
                for name, source in sources.items():
                    member = tarfile.TarInfo(f"engine-1.0/{name}")
                    member.size = len(source)
                    archive.addfile(member, io.BytesIO(source))
        else:
            with zipfile.ZipFile(path, "w") as archive:
                for name, source in sources.items():
                    archive.writestr(name, source)
        return path

    return make
