import pytest

from ascendbench.chips import chip
from ascendbench.cost.roofline import NoRoofline, roofline
from ascendbench.schemas.shapes import CaseWork


def work(moved=0, vector=0, cube=0, dtype=None):
    return CaseWork(vector_flops=vector, cube_flops=cube, cube_dtype=dtype, bytes_read=moved, bytes_written=0)


@pytest.mark.parametrize(
    ("soc", "demand", "t_ref_us", "bound"),
    [
        # RMS norm of 4096 x 4096 in bf16: 67,117,056 B / 1.75 TB/s = 38.3526 us. Its 67,108,864 FLOPs take
        # 6.07 us at 48 x 128 x 1.8 GHz = 11.0592 TFLOP/s.
        ("910B2", work(67_117_056, vector=67_108_864), 38.3526, "memory"),
        # The same at the B4's 0.8 TB/s.
        ("910B4", work(67_117_056, vector=67_108_864), 83.8963, "memory"),
        # A 4096^3 product: 2 x 4096^3 = 137.439 GFLOP / (24 x 8192 x 1.8 GHz = 353.894 TFLOP/s) = 388.361 us.
        ("910B2", work(100_663_296, cube=2 * 4096**3, dtype="bfloat16"), 388.361, "cube"),
        # int8 runs twice as fast, and fp32 at a quarter.
        ("910B2", work(1, cube=2 * 4096**3, dtype="int8"), 194.181, "cube"),
        ("910B2", work(1, cube=2 * 4096**3, dtype="float32"), 1553.45, "cube"),
        # 1.10592 GFLOP on the vector unit is 100 us. The cube's 10 us run beside them, and add nothing.
        ("910B2", work(1, vector=1_105_920_000, cube=3_538_944_000, dtype="float16"), 100, "vector"),
        # A plain copy: 7 MB / 1.75 TB/s. Half of it would take 2 us, which is less than a launch.
        ("910B2", work(7_000_000), 4, "memory"),
        ("910B2", work(3_500_000), 2.1, "launch"),
    ],
)
def test_reference_time(soc, demand, t_ref_us, bound):
    roof = roofline(demand, chip(soc))
    assert (roof.t_ref_us, roof.bound) == (pytest.approx(t_ref_us, rel=1e-5), bound)


def test_an_unknown_peak_is_never_guessed():
    with pytest.raises(NoRoofline, match="no published cube peak for float64"):
        roofline(work(1, cube=1, dtype="float64"), chip("910B2"))
