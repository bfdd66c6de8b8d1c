import pytest
import torch

from ascendbench.tolerance import compare


@pytest.mark.parametrize(
    ("shape", "index", "words"),
    [
        ((40, 100), (slice(37, None),), "in the last 3 rows (from 37)."),
        ((40, 100), (slice(None), slice(96, None)), "in the last 4 columns (from 96)."),
        ((40, 100), (0, slice(5, 9)), "in the first row, and in columns 5 to 8."),
        (
            (40, 256),
            (slice(None), slice(63, None, 64)),
            "in the last column of every 64, as at a tile's edge.",
        ),
        ((4096,), (slice(0, None, 512),), "in the first element of every 512, as at a tile's edge."),
        ((3, 8, 16), (1,), "in slice 1 along axis 0."),
        ((40, 100), ([3, 20],), "in rows 3, 20."),
        ((40, 100), (slice(None),), "everywhere."),
        ((600, 1000), (slice(590, None),), "in the last 10 rows (from 590)."),
    ],
)
def test_a_comparison_says_where_the_wrong_elements_lie(shape, index, words):
    actual = torch.ones(shape)
    actual[index] = 2
    assert compare(actual, torch.ones(shape)).where == f"They lie {words}"


def test_scattered_errors_show_no_pattern():
    wrong = torch.rand(64, 2000, generator=torch.Generator().manual_seed(0)) < 0.01
    assert compare(1.0 + wrong, torch.ones(64, 2000)).where == "They lie everywhere."


def test_one_wrong_element_needs_no_sentence():
    assert compare(torch.tensor(2.0), torch.tensor(1.0)).where == ""
