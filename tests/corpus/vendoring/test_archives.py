import pytest

from ascendbench import paths
from ascendbench.corpus.vendoring import archives, list_kernels
from ascendbench.errors import TabError


def read(path):
    with archives.Archive(path) as archive:
        return {name: archive.read(name) for name in archive.paths}


def test_an_sdist_is_unpacked_once_and_a_damaged_index_is_rebuilt(make_archive, monkeypatch):
    sdist = make_archive({"engine/a.py": "A = 1", "README.md": "text"}, sdist=True)
    assert read(sdist) == {"engine/a.py": b"A = 1"}
    (index,) = paths.cache_dir("sources").glob("*.zip")
    index.write_bytes(index.read_bytes()[:20])
    assert read(sdist) == {"engine/a.py": b"A = 1"}
    monkeypatch.delattr(archives, "_repack")
    assert read(sdist) == {"engine/a.py": b"A = 1"}


@pytest.mark.parametrize("sdist", [False, True])
def test_a_truncated_archive_is_one_clear_error(make_archive, sdist):
    path = make_archive({"engine/a.py": "A = 1"}, sdist)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(TabError, match="as a wheel or an sdist"):
        read(path)


def test_archives_are_pinned_by_package_and_version():
    assert archives.archive_pin("vllm", "0.36.0").filename == "vllm-0.36.0.tar.gz"
    with pytest.raises(TabError, match=r"pins vllm 0\.14\.0, 0\.36\.0, but not 0\.1"):
        archives.archive_pin("vllm", "0.1")
    assert archives.archive_pin("vllm").filename == "vllm-0.14.0.tar.gz"
    with pytest.raises(TabError, match="only vllm, sglang"):
        archives.archive_pin("other")


def test_entry_kernels_are_listed_without_device_helpers(make_archive):
    main = """
        @triton.jit
        def helper(): ...
        @triton.jit
        def both(): ...
        @triton.jit(debug=True)
        def entry(): helper(), both(), shared()
        def launch(): both[(1,)]()
    """
    files = {
        "engine/main.py": main,
        "engine/shared.py": "@triton.jit\ndef shared(): ...",
        "tests/test_main.py": "@triton.jit\ndef reference(): ...",
    }
    assert list_kernels(make_archive(files)) == [("engine/main.py", "both"), ("engine/main.py", "entry")]
