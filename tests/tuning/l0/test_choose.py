import csv

import pytest
from reference_data import reference_path

from ascendbench.errors import TabError
from ascendbench.tuning.l0.audit import audit
from ascendbench.tuning.l0.choose import NoLegalTile, Switches, choose, dot_cost, rank
from ascendbench.tuning.l0.constants import load_constants, write_constants
from ascendbench.tuning.l0.model import Cost, Gemm, Tile, cost

A2A3, A5 = load_constants("a2a3"), load_constants("a5")
EVERYTHING = Switches(allow_a=True, allow_b=True, allow_dbc=True, peel=True)


def test_the_golden_rows_are_reproduced():
    rows = list(csv.DictReader(reference_path("ascend/data/l0_golden.csv").read_text().splitlines()))
    assert len(rows) == 25
    for row in rows:
        gemm = Gemm(
            *(int(row[key]) for key in ("M", "N", "K", "bytes_a", "bytes_b", "bytes_c", "l0c_align_m"))
        )
        switches = Switches(**{key: row[key] == "1" for key in vars(EVERYTHING)})
        if row["status"] == "error":
            with pytest.raises(NoLegalTile):
                choose(gemm, load_constants(row["arch"]), switches)
            continue
        tile, cycles = choose(gemm, load_constants(row["arch"]), switches)
        assert tile == (*(int(row[key]) for key in "mnk"), row["stationarity"], int(row["dbc"]) + 1), row
        assert (cycles.wall, cycles.mad) == (int(row["wall"]), int(row["mad"])), row
        assert (cycles.load, cycles.drain) == pytest.approx(
            (float(row["load"]), float(row["drain"])), abs=1e-4
        )


def test_one_tile_worked_by_hand():
    # 48 fp32 accumulators are 6 blocks, which drain in 3 passes.
    cycles = cost(Gemm(32, 48, 64), Tile(32, 48, 64), A2A3)
    assert cycles.load == pytest.approx(4096 / 129.7 + 6144 / 85.4)
    assert cycles.mad == 21 + 2 * 3 * 4
    assert cycles.drain == pytest.approx(164 + 32 * (4.45 + 2 * 2.6))
    assert cycles.wall == 576


def test_halves_round_up():
    assert Cost(0, 0, 0, 2.5).wall == 3


def test_fp32_passes_depend_on_the_architecture():
    gemm, tile = Gemm(16, 16, 16, 4, 4), Tile(16, 16, 16)
    assert (cost(gemm, tile, A2A3).mad, cost(gemm, tile, A5).mad) == (21 + 2 * 2, 25 + 8 * 2)


def test_the_ranking_is_by_wall_and_names_each_tiling_once():
    ranked = rank(Gemm(256, 192, 128), A2A3, EVERYTHING)
    walls = [candidate.cost.wall for candidate in ranked]
    assert walls == sorted(walls)
    assert len({candidate.tile for candidate in ranked}) == len(ranked)
    assert len({candidate.tile[3:] for candidate in ranked}) == 6


@pytest.mark.parametrize(("shape", "reason"), [((7, 64, 64), "under 16"), ((64, 64, 40), "K is no multiple")])
def test_a_ragged_shape_needs_padding(shape, reason):
    with pytest.raises(NoLegalTile, match=reason):
        choose(Gemm(*shape), A2A3, EVERYTHING)
    assert all(size % 16 == 0 for size in choose(Gemm(*shape), A2A3, Switches(pad=True)).tile[:3])


def test_a_dot_pays_for_whole_fractals():
    assert dot_cost(1, 50, 100, 2) == dot_cost(16, 64, 112, 2)
    assert dot_cost(64, 64, 64, 4, "Ascend950").mad > dot_cost(64, 64, 64, 4, "910B2").mad


def test_a_dot_follows_the_constants_file(tmp_path):
    path = tmp_path / "mine.yaml"
    for issue in (100, 200):
        write_constants(path, "a2a3", {"mad_issue_cycles": issue})
        assert dot_cost(16, 16, 16, 2, "a2a3", path).mad == issue + 1
    with pytest.raises(TabError, match="no constants for a5"):
        dot_cost(16, 16, 16, 2, "a5", path)


@pytest.mark.parametrize("values", [{"mad_fp32_passes": 0}, {"drain_row_cycles": float("inf")}, {"typo": 1}])
def test_bad_constants_are_named(tmp_path, values):
    write_constants(tmp_path / "bad.yaml", "a5", values)
    with pytest.raises(TabError, match=next(iter(values))):
        load_constants("a5", tmp_path / "bad.yaml")


def test_an_audit_lists_only_what_changes():
    gemms = [Gemm(16, 16, 16), Gemm(256, 256, 64), Gemm(8, 16, 16)]
    result = audit(gemms, A2A3, A5, Switches())
    (change,) = result.changes
    assert (result.compared, len(result.skipped), change.gemm) == (2, 1, gemms[1])
    assert change.regret > 1
    assert audit(gemms, A5, A2A3, Switches()).changes[0].regret is None  # a5's tile overflows the smaller L0C
    assert audit(gemms, A5, A5, Switches()).changes == []
