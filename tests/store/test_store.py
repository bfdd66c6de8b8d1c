import json
import os
import time

import pytest
from click.testing import CliRunner
from made_up_results import measurement

from ascendbench.cli import main
from ascendbench.common.files import digest
from ascendbench.processes.forking import ChildTimeout, call_forked
from ascendbench.store import eviction, measurements
from ascendbench.store.entries import Shelf

SHELF, KEYS = Shelf("verdicts"), [digest(str(number)) for number in range(4)]
# With its seal, an entry of this takes a quarter of a MiB.
QUARTER = bytes((1 << 18) - 32)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAB_CACHE", str(tmp_path))
    return tmp_path


def fill():
    for age, key in enumerate(reversed(KEYS), 1):
        SHELF.put(key, QUARTER)
        os.utime(SHELF.path(key), (0, time.time() - 60 * age))


def kept():
    return [number for number, key in enumerate(KEYS) if SHELF.path(key).exists()]


def tab_cache(*arguments):
    return CliRunner().invoke(main, ["cache", *map(str, arguments)], catch_exceptions=False)


def test_a_damaged_entry_and_a_fresh_shelf_find_nothing():
    SHELF.put(KEYS[0], b"content")
    assert SHELF.get(KEYS[0]) == b"content"
    assert SHELF.get(KEYS[1]) is None
    assert Shelf("verdicts", fresh=True).get(KEYS[0]) is None
    SHELF.path(KEYS[0]).write_bytes(SHELF.path(KEYS[0]).read_bytes().replace(b"content", b"contend"))
    assert SHELF.get(KEYS[0]) is None


def test_the_least_recently_used_go_first():
    fill()
    eviction.trim(1)
    assert kept() == [0, 1, 2, 3]
    SHELF.get(KEYS[0])
    eviction.trim(0.6)
    assert kept() == [0, 3]


def test_entries_since_the_last_count_are_counted():
    eviction.trim(0.6)
    fill()
    eviction.trim(0.6)
    assert kept() == [2, 3]


def test_nothing_but_results_is_ever_evicted(cache):
    fill()
    timed = measurement("A", 100)
    measurements.keep(KEYS[0], timed)
    others = [
        cache / "verdicts/my notes.txt",
        cache / "workspace/results" / KEYS[0],
        cache / "downloads" / KEYS[0],
    ]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    assert "Removed 4 results, which took 1.0 MiB" in tab_cache("prune", "--all").output
    assert kept() == [] and measurements.latest(KEYS[0]) == timed and all(path.exists() for path in others)


def test_a_new_measurement_wins_and_the_old_one_stays(cache):
    old, new = measurement("A", 100), measurement("A", 200)
    measurements.keep(KEYS[0], old)
    (first,) = cache.glob("measurements/*/*.json")
    os.utime(first, (0, 0))
    measurements.keep(KEYS[0], new)
    assert measurements.latest(KEYS[0]) == new and measurements.latest(KEYS[1]) is None
    (second,) = set(cache.glob("measurements/*/*.json")) - {first}
    second.write_text(second.read_text().replace("200.0", "2.0"))
    assert measurements.latest(KEYS[0]) == old


def test_the_commands(cache):
    assert "Results take 0.0 of 2,048 MiB" in tab_cache("info").output
    fill()
    assert json.loads(tab_cache("info", "--json").output)["parts"]["verdicts"] == {
        "files": 4,
        "bytes": 1 << 20,
        "evicted": True,
    }
    (cache / "small.yaml").write_text("cache_mib: 0.75")
    assert tab_cache("prune", "--config", cache / "small.yaml").exit_code == 0 and kept() == [1, 2, 3]
    assert tab_cache("prune", "--max-mib", 0.3).exit_code == 0 and kept() == [3]
    for refused in (["--all", "--max-mib", 1], ["--max-mib", -1], ["--max-mib", "nan"]):
        assert tab_cache("prune", *refused).exit_code == 2 and kept() == [3]


def test_a_claim_holds_up_only_those_who_want_the_same_entry():
    def claim(key):
        with SHELF.claimed(key):
            return "mine"

    with SHELF.claimed(KEYS[0]):
        assert call_forked(lambda: claim(KEYS[1]), seconds=60) == "mine"
        with pytest.raises(ChildTimeout):
            call_forked(lambda: claim(KEYS[0]), seconds=0.3)
    assert call_forked(lambda: claim(KEYS[0]), seconds=60) == "mine"
