import gzip
import io
import json
import os
import random
import stat
import tarfile
import zipfile

import pytest

from ascendbench.common.files import digest
from ascendbench.errors import TabError
from ascendbench.manifest import write_fresh_manifest
from ascendbench.submissions import containers
from ascendbench.submissions.archive import (
    InvalidSubmission,
    package,
    parse_submission,
    read_submission,
    unpack,
)
from ascendbench.submissions.containers import read_files, write_tar_gz, write_zip
from ascendbench.submissions.layout import find_solutions

TASK = "L1_12_rms_norm"
SOLUTION, MANIFEST = f"{TASK}/solution.py", f"{TASK}/manifest.yaml"
SOUND = {SOLUTION: b"x", MANIFEST: f"task_id: {TASK}\nfiles:\n  solution.py: {digest('x')}\n".encode()}


def moved(folder):
    return {name.replace(TASK, folder): content for name, content in SOUND.items()}


def tar_of(files, *extra, layout=tarfile.PAX_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", format=layout) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        for name, kind in extra:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, "target"
            archive.addfile(entry)
    return buffer.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED, kind=stat.S_IFREG):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = kind << 16
            archive.writestr(entry, content, method)
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", [".tar.gz", ".zip"])
def test_the_bytes_depend_on_the_content_alone(make_ports, tmp_path, suffix):
    folders = [TASK, "L2_04_silu_and_mul/样本 1", "L2_04_silu_and_mul/2"]
    clean, windows = make_ports(*folders), make_ports(*reversed(folders), root="other")
    for path in windows.rglob("solution.py"):
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
        os.utime(path, (1, 1))
        path.chmod(0o700)
    first, second = tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    package(clean, first)
    package(windows, second)
    assert first.read_bytes() == second.read_bytes()

    suite = tmp_path / "new/suite"
    assert unpack(first, suite) == unpack(second, suite) == find_solutions(suite)
    assert (suite / SOLUTION).read_bytes() == (clean / SOLUTION).read_bytes()
    assert package(suite, second).raw == first.read_bytes()


def test_package_completes_a_fresh_manifest_and_options_override_it(make_ports, tmp_path, tab):
    port, out = make_ports("."), tmp_path / "port.tar.gz"
    manifest = write_fresh_manifest(port, TASK, submitter="=team", cann_version="8.5")
    before = manifest.read_bytes()
    assert tab("package", port, "--out", out, "--cann-version", "8.10").exit_code == 0
    result = tab("validate-submission", out)
    assert result.exit_code == 0
    assert f"{TASK}: submitter =team, mode unknown, triton-ascend unknown, CANN 8.10" in result.output
    assert read_submission(out).ports[0].manifest.files == {
        "solution.py": digest((port / "solution.py").read_bytes())
    }
    assert manifest.read_bytes() == before


def test_package_refuses_what_would_lose_or_mislabel_a_port(make_ports, tmp_path):
    root = make_ports(TASK)
    with pytest.raises(TabError, match="should end in"):
        package(root, root / SOLUTION)
    write_fresh_manifest(root / TASK, "L2_04")
    with pytest.raises(TabError, match="names L2_04"):
        package(root, tmp_path / "a.zip")
    (root / MANIFEST).rename(root / TASK / "manifest.yml")
    with pytest.raises(TabError, match="should be named"):
        package(root, tmp_path / "a.zip")


def test_a_static_error_packs_with_a_warning_and_fails_validation_unrun(make_ports, tmp_path, tab):
    mark, out = tmp_path / "ran", tmp_path / "a.zip"
    port = make_ports(".", source=f"open({str(mark)!r}, 'w')")
    packed, checked = tab("package", port, "--task", "L1_12", "--out", out), tab("validate-submission", out)
    assert (packed.exit_code, checked.exit_code) == (0, 1)
    assert f"warning: {SOLUTION}:1: `open`" in packed.output
    assert f"rejected: {SOLUTION}:1: `open`" in checked.output
    assert not mark.exists()
    assert len(unpack(out, tmp_path / "suite")) == 1


def test_a_coding_line_stays_true_in_the_archive(make_ports, tmp_path, tab):
    root, out = make_ports(TASK), tmp_path / "a.zip"
    source = f"# coding: big5\n{(root / SOLUTION).read_text().replace('中文注释', '')}word = '許功蓋'\n"
    (root / SOLUTION).write_bytes(source.encode("big5"))
    (tmp_path / "run.jsonl").write_text(json.dumps({"task_id": TASK, "completion": source}))
    for origin in (root, tmp_path / "run.jsonl"):
        assert package(origin, out).ports[0].source.decode() == source.replace("big5", "utf-8")
        assert tab("validate-submission", out).exit_code == 0

    lie = "# coding: gbk\n# 块\n".encode()
    manifest = SOUND[MANIFEST].replace(digest("x").encode(), digest(lie).encode())
    out.write_bytes(write_zip({SOLUTION: lie, MANIFEST: manifest}))
    result = tab("validate-submission", out)
    assert result.exit_code == 1 and "says 'gbk', but line 2 is not" in result.output


def test_a_helper_module_is_not_left_out_in_silence(make_ports, tmp_path, tab):
    root, out = make_ports(TASK), tmp_path / "a.zip"
    imports = "import tiles_beside\nfrom shared_above.sizes import BLOCK\nimport math, yaml\n"
    (root / SOLUTION).write_text(imports + (root / SOLUTION).read_text())
    (root / TASK / "tiles_beside.py").touch()
    (root / "shared_above").mkdir()
    packed, checked = tab("package", root, "--out", out), tab("validate-submission", out)
    assert f"{SOLUTION}:1: it imports `tiles_beside`, but {TASK}/tiles_beside.py is left out" in packed.output
    assert f"{SOLUTION}:2: it imports `shared_above`, but shared_above is left out" in packed.output
    assert [result.output.count("A port is one file") for result in (packed, checked)] == [2, 2]


def test_a_bad_archive_is_rejected_but_a_bad_path_is_bad_usage(tmp_path, tab):
    (tmp_path / "text").write_text("no archive")
    codes = [tab("validate-submission", tmp_path / name).exit_code for name in ("text", "absent", ".")]
    assert codes == [1, 2, 2]


@pytest.mark.parametrize("layout", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_archives_from_other_tools_are_read(layout):
    sample = "样本" * 13
    raw = tar_of(moved(f"./{TASK}/{sample}"), (".", tarfile.DIRTYPE), layout=layout)
    assert parse_submission(raw, "a").ports[0].sample == sample
    assert parse_submission(zip_of(moved(".")), "a").ports[0].folder == TASK


UNSOUND = {
    "traversal": (moved(f"{TASK}/../.."), "outside"),
    "absolute": (moved(f"/{TASK}"), "outside"),
    "backslash": (moved("..\\up"), "outside"),
    "control": (moved(f"{TASK}/\x1b"), "printable"),
    "twice": (SOUND | moved(f"./{TASK}"), "twice"),
    "edited": (SOUND | {SOLUTION: b"y"}, "does not match"),
    "no hash": (SOUND | {MANIFEST: b"task_id: L1_12"}, "should list the hash"),
    "extra hash": (SOUND | {MANIFEST: SOUND[MANIFEST] + b"  a.py: b"}, "no other"),
    "unknown task": (SOUND | {MANIFEST: b"task_id: L1_12_rmsnorm"}, f"nearest is {TASK}"),
    "other task": (moved("L2_04_silu_and_mul"), "lies in the folder"),
    "extra file": (SOUND | {f"{TASK}/answers.pt": b""}, "does not belong"),
    "helper": (SOUND | {f"{TASK}/kernels/helper.py": b""}, "A port is one file"),
    "no manifest": ({SOLUTION: b"x"}, "manifest.yaml is missing"),
    "port and samples": (SOUND | moved(f"{TASK}/a"), "both a port and samples"),
    "port and suite": (SOUND | moved("."), "lone port"),
    "big file": (SOUND | {SOLUTION: bytes(2 << 20)}, "limit of 1,048,576"),
    "big manifest": (SOUND | {MANIFEST: b"#" * 20_000}, "limit of 16,384"),
    "empty": ({}, "no port"),
}


@pytest.mark.parametrize("write", [tar_of, zip_of])
@pytest.mark.parametrize(("files", "words"), UNSOUND.values(), ids=UNSOUND)
def test_an_unsound_archive_is_refused_and_nothing_is_written(tmp_path, write, files, words):
    (tmp_path / "a").write_bytes(write(files))
    with pytest.raises(InvalidSubmission, match=words):
        unpack(tmp_path / "a", tmp_path / "deep/er/suite")
    assert os.listdir(tmp_path) == ["a"]


def test_links_devices_and_bombs_are_refused(monkeypatch):
    kinds = (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.CHRTYPE, tarfile.GNUTYPE_SPARSE)
    cases = [(tar_of(SOUND, ("link", kind)), "link or a special") for kind in kinds]
    cases += [
        (zip_of(SOUND, kind=stat.S_IFLNK), "link or a special"),
        (zip_of(SOUND, zipfile.ZIP_BZIP2), "other than deflate"),
        (gzip.compress(bytes(1 << 20)) * 4096, "64 MiB"),
        (zip_of({str(number): bytes(1 << 20) for number in range(65)}), "64 MiB"),
        (tar_of(SOUND) * 2, "after the end"),
        *((write(dict.fromkeys(map(str, range(101)), b"")), "100 entries") for write in (tar_of, zip_of)),
    ]
    monkeypatch.setattr(containers, "MAX_ENTRIES", 100)
    for raw, words in cases:
        with pytest.raises(TabError, match=words):
            read_files(raw)


def test_unpack_never_overwrites(make_ports, tmp_path):
    root = make_ports(TASK, source="mine")
    (tmp_path / "a").write_bytes(write_zip(SOUND))
    with pytest.raises(TabError, match="already holds other files"):
        unpack(tmp_path / "a", root)
    assert (root / SOLUTION).read_text() == "mine"


def mutate(raw, rng):
    raw = bytearray(raw)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(raw) + 1)
        patch = rng.choice(
            [rng.randbytes(rng.randint(0, 4)), b"\xff" * 4, bytes(rng.sample(b"-07:&*![{?\n x/", 2))]
        )
        raw[start : start + (len(patch) if rng.random() < 0.8 else rng.randint(0, 40))] = patch
    return bytes(raw)


def mutate_tar_header(rng):
    """With the checksum mended, or nearly every mutant would stop there."""
    tar = gzip.decompress(write_tar_gz(SOUND))
    header = bytearray(mutate(tar[:160], rng).ljust(160)[:160] + tar[160:512])
    header[148:156] = b" " * 8
    header[148:155] = b"%06o\0" % sum(header)
    return gzip.compress(header + tar[512:])


MUTANTS = {
    "gzip": lambda rng: mutate(write_tar_gz(SOUND), rng),
    "tar header": mutate_tar_header,
    "stored zip": lambda rng: mutate(write_zip(SOUND), rng),
    "deflated zip": lambda rng: mutate(zip_of(SOUND), rng),
    "manifest": lambda rng: write_zip(SOUND | {MANIFEST: mutate(SOUND[MANIFEST], rng)}),
}


@pytest.mark.parametrize("mutant", MUTANTS.values(), ids=MUTANTS)
def test_any_mutant_gives_the_true_port_or_a_clear_error(mutant):
    for seed in range(400):
        try:
            (port,) = parse_submission(mutant(random.Random(seed)), "a").ports
        except InvalidSubmission as error:
            assert str(error).isprintable(), seed
        else:
            assert (port.folder, port.source) == (TASK, b"x"), seed
