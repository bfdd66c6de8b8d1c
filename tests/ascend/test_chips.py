import pytest

from ascendbench.chips import DEFAULT_CHIP, chip, chip_names
from ascendbench.errors import TabError


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("910B2", "Ascend910B2"),
        ("ascend910b2", "Ascend910B2"),
        ("Ascend 910B4-1", "Ascend910B4-1"),
        ("910b2c", "Ascend910B2C"),
        ("Ascend950PR_957b", "Ascend950PR_957b"),
        ("950DT_95A1", "Ascend950DT_95A1"),
        ("910C", "Ascend910_9382"),
        ("Ascend950", "Ascend950PR_9579"),
    ],
)
def test_spellings_give_the_compilers_name(spelling, name):
    assert chip(spelling).name == name


def test_an_unknown_chip_lists_the_known_ones():
    with pytest.raises(TabError, match=r"'H100'.*Ascend910B1, Ascend910B2"):
        chip("H100")


def test_names_are_unique_and_resolve_to_themselves():
    names = chip_names()
    assert DEFAULT_CHIP in names
    assert [chip(name).name for name in names] == names


def test_sizes_are_in_bytes():
    assert (chip().ub_bytes, chip().l0c_bytes, chip().l2_bytes) == (196608, 131072, 201326592)
    assert (chip("950").ub_bytes, chip("950").l0c_bytes) == (253952, 262144)
    assert chip().hbm_bytes_per_s == 1.75e12


@pytest.mark.parametrize(
    ("name", "unit", "dtype", "tera"),
    [
        ("910B2", "cube", "bfloat16", 353.9),
        ("910B3", "cube", "float16", 294.9),
        ("910B4", "cube", "int8", 2 * 270.3),
        ("910B1", "vector", "float16", 11.37),
        ("950", "cube", "float16", 378.5),
    ],
)
def test_peaks_match_the_published_ones(name, unit, dtype, tera):
    assert chip(name).peak_ops_per_s(unit, dtype) == pytest.approx(tera * 1e12, rel=1e-3)


def test_an_unpublished_figure_is_none():
    assert chip("910C").hbm_bytes_per_s is None
    assert chip("950").peak_ops_per_s("vector", "float16") is None
