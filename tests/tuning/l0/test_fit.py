import random

import pytest

from ascendbench.errors import TabError
from ascendbench.tuning.l0.constants import load_constants
from ascendbench.tuning.l0.fit import TUNABLE, fit
from ascendbench.tuning.l0.model import Gemm, Tile, cost
from ascendbench.tuning.l0.sweeps import QUANTITIES, Sample, read_sweeps

BASE = load_constants("a2a3")
TRUTH = BASE.model_copy(update=dict(zip(TUNABLE, (180, 60, 70, 250, 6.5, 1.2, 33, 4), strict=True)))


def sweep(truth, quantities, noise=0.0, element_bytes=(2, 4), rows=60):
    draw = random.Random(1)
    samples = []
    for line in range(rows):
        tile = Tile(*(draw.choice([16, 32, 48, 80, 128, 256]) for _ in "mnk"))
        size = draw.choice(element_bytes)
        gemm = Gemm(*(side * draw.choice([1, 2, 3]) for side in tile[:3]), size, size)
        exact = dict(zip(QUANTITIES, cost(gemm, tile, truth), strict=True))
        samples.append(
            Sample(line, gemm, tile, {key: exact[key] * draw.gauss(1, noise) for key in quantities})
        )
    return samples


@pytest.mark.parametrize("truth", [TRUTH, load_constants("a5")], ids=["invented", "a5"])
@pytest.mark.parametrize("quantities", [("load", "mad", "drain"), ("wall",)], ids=["pipes", "wall"])
def test_known_constants_are_recovered(truth, quantities):
    result = fit(sweep(truth, quantities), BASE)
    assert set(result.status.values()) == {"fitted"}
    for name in TUNABLE:
        assert getattr(result.constants, name) == pytest.approx(getattr(truth, name), rel=1e-3), name
    assert max(abs(residual.error) for residual in result.residuals) < 1e-4


def test_one_per_cent_of_noise_moves_no_constant_by_three():
    result = fit(sweep(TRUTH, ("load", "mad", "drain"), noise=0.01), BASE)
    for name in TUNABLE:
        assert getattr(result.constants, name) == pytest.approx(getattr(TRUTH, name), rel=0.03), name


def test_a_constant_that_no_row_depends_on_is_kept():
    result = fit(sweep(TRUTH, ("mad",), element_bytes=(2,)), BASE)
    assert [name for name, status in result.status.items() if status != "kept"] == ["mad_issue_cycles"]
    assert result.constants == BASE.model_copy(update={"mad_issue_cycles": 33})


def test_a_floor_under_every_row_is_only_bounded():
    truth = TRUTH.model_copy(update={"drain_bytes_per_cycle": 20, "drain_row_cycles": 1})
    result = fit(sweep(truth, ("drain",)), BASE)
    assert result.constants.drain_row_cycles <= 4 * 16 / 20 + 1e-3
    assert result.status["drain_row_cycles"] == "bounded"


def test_constants_that_trade_off_are_refused():
    squares = [Sample(n, Gemm(n, n, n), Tile(n, n, n), {"load": n * n / 30}) for n in (16, 32, 64)]
    with pytest.raises(TabError, match="apart: load_a_bytes_per_cycle, load_b_bytes_per_cycle"):
        fit(squares, BASE)


def test_fewer_than_one_pass_is_refused():
    with pytest.raises(TabError, match=r"0\.50 fp32 passes"):
        fit(sweep(TRUTH.model_copy(update={"mad_fp32_passes": 0.5}), ("mad",)), BASE)


def test_rows_are_chosen_by_architecture(tmp_path):
    path = tmp_path / "sweeps.csv"
    path.write_text(
        "arch,M,N,K,m,n,k,dbc,wall\na2a3,16,16,16,16,16,16,0,9\na5,64,32,16,16,32,16,1,7\na5,,,,,,,,\n"
    )
    sweeps = read_sweeps(path, "Ascend950")
    assert sweeps.samples == [Sample(3, Gemm(64, 32, 16), Tile(16, 32, 16, "OS", 2), {"wall": 7})]
    assert sweeps.unused_lines == [2, 4]
    with pytest.raises(TabError, match="--arch"):
        read_sweeps(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("M,N,K,wall\n16,16,16,9", "lacks the columns m, n, k"),
        ("m,n,k,M,N,K,wall\n64,16,16,16,16,16,9", ":2: the tile's m exceeds"),
        ("M,N,K,m,n,k,wall\n", "no row for a2a3"),
        ("M,N,K,m,n,k,wall\n16,16,16,0,16,16,9", ":2: m must be a whole number"),
        ("M,N,K,m,n,k,wall\n16,16,16,16,16,16,0", ":2: wall is under one cycle"),
        ("M,N,K,m,n,k,bytes_a,wall\n16,16,16,16,16,16,,9", ":2: bytes_a must be"),
        ("M,N,K,m,n,k,stationarity,wall\n16,16,32,16,16,16,a,9", ":2: k must equal K"),
    ],
)
def test_bad_sweeps_are_named(tmp_path, content, message):
    (tmp_path / "sweeps.csv").write_text(content)
    with pytest.raises(TabError, match=message):
        read_sweeps(tmp_path / "sweeps.csv")
