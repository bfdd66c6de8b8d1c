import hashlib
import zipfile

import pytest
from click.testing import CliRunner

from ascendbench.cli import main
from ascendbench.corpus.drift import EngineKernels
from ascendbench.corpus.spec import UpstreamPin
from ascendbench.corpus.vendoring.archives import cached_archive
from ascendbench.errors import TabError
from ascendbench.store.index import listed_pin

HELPER = "import triton\n@triton.jit\ndef twice(x):\n    return 2 * x\n"
KERNEL = (
    "import triton\n@triton.jit\ndef scale(p):\n    x = tl.load(p)\n    y = twice(x)\n    tl.store(p, y)\n"
)
FILES = {"engine/a.py": KERNEL, "engine/helpers.py": HELPER}
PIN = UpstreamPin(package="engine", version="1", path="engine/a.py", kernel="scale")


def kernels(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return EngineKernels(path, "engine")


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"engine/a.py": KERNEL.replace("(p):", "(\n  p,  # where\n):\n    'Scales.'")}, ("same", "")),
        ({"engine/a.py": KERNEL.replace("@triton.jit", "@triton.jit(debug=True)")}, ("same", "")),
        ({"engine/a.py": KERNEL.replace("(p, y)", "(p, -y)")}, ("changed", "in scale")),
        ({"engine/helpers.py": HELPER.replace("2 *", "3 *")}, ("changed", "in twice")),
        ({"engine/a.py": "", "engine/b.py": KERNEL}, ("same", "now engine/b.py:scale")),
        ({"engine/a.py": KERNEL.replace("scale", "grow")}, ("same", "now engine/a.py:grow")),
        ({"engine/a.py": "", "engine/b.py": HELPER.replace("twice", "scale")}, ("gone", "")),
        ({"engine/a.py": "", "tests/a.py": KERNEL}, ("gone", "")),
        ({"engine/a.py": f"{KERNEL}type A = int\n"}, ("unreadable", "this Python cannot parse engine/a.py")),
    ],
)
def test_a_kernel_is_followed_into_another_release(tmp_path, files, found):
    pinned, newer = kernels(tmp_path / "1.whl", FILES), kernels(tmp_path / "2.whl", FILES | files)
    assert newer.drift_of(PIN, pinned) == found


def test_the_newest_final_release_is_pinned_by_the_indexs_hash(tmp_path, monkeypatch):
    names = [
        "engine-2.0.tar.gz",
        "engine-10.0-py3-none-any.whl",
        "engine-10.0.tar.gz",
        "engine-11.0rc1.tar.gz",
    ]
    hashes = {name: hashlib.sha256(name.encode()).hexdigest() for name in names}
    (tmp_path / "engine").mkdir()
    links = (f'<a href="{name}#sha256={hashed}">{name}</a>' for name, hashed in hashes.items())
    (tmp_path / "engine/index.html").write_text("".join(links))
    monkeypatch.setattr("ascendbench.store.pip_config.pip_settings", lambda: {"index-url": tmp_path.as_uri()})
    assert (listed_pin("engine").filename, listed_pin("engine", "2").sha256) == (names[2], hashes[names[0]])
    with pytest.raises(TabError, match="list no engine 3"):
        listed_pin("engine", "3")


@pytest.mark.slow
def test_the_command_finds_no_drift_in_the_pinned_release():
    against = ["--drift", "--against", str(cached_archive("vllm", {}))]
    result = CliRunner().invoke(main, ["validate-tasks", "L1_05", "L1_12", "L2_04", *against])
    assert result.exit_code == 0 and result.output.endswith("2 same.\n")
    assert (
        "is no file" in CliRunner().invoke(main, ["validate-tasks", "--drift", "--against", "other"]).output
    )
