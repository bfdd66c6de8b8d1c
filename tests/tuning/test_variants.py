import pytest

from ascendbench.errors import TabError
from ascendbench.tuning.variants import parse_values, variants

HEAD = "@triton.jit\ndef k(x, BLOCK: tl.constexpr = 8): ...\n"


@pytest.mark.parametrize(
    ("host", "values", "wanted"),
    [
        ("k[g](x, 64)", "BLOCK=2", "k[g](x, 2)"),
        ("k[g]('é', BLOCK=min(n, 4))", "BLOCK=2", "k[g]('é', BLOCK=2)"),
        ("k[g](x,\n)", "BLOCK=2", "k[g](x, BLOCK=2,\n)"),
        ("k[g](x)", "multibuffer=false", "k[g](x, multibuffer=False)"),
        ("def f():\n b = 64\n k[n // b](x, b)", "BLOCK=2", "def f():\n b = 2\n k[n // b](x, b)"),
        ("A, B = 1, 64\nk[n // B](x, B)", "BLOCK=2", "A, B = 1, 2\nk[n // B](x, B)"),
        ("MOST = 64\nk[g](x, min(n, MOST))", "MOST=2", "MOST = 2\nk[g](x, min(n, MOST))"),
        ("k[g](x, min(n,\n 4))", "BLOCK=2", "k[g](x, (2\n))"),
        ("k[g]((x + 1))", "BLOCK=2", "k[g]((x + 1), BLOCK=2)"),
        ("k[g](((x)  # (a)\n),  # (b)\n)", "BLOCK=2", "k[g](((x)  # (a)\n), BLOCK=2,  # (b)\n)"),
        ("MOST = tl.constexpr(value=64)", "MOST=2", "MOST = tl.constexpr(value=2)"),
        ("(B,) = sizes\nk[g](x, B)", "BLOCK=2", "(B,) = sizes\nk[g](x, 2)"),
    ],
)
def test_a_value_is_written_where_the_port_sets_it(host, values, wanted):
    ((_, source),) = variants(HEAD + host, parse_values([values]))
    assert source == HEAD + wanted


def test_every_combination_is_tried_once():
    found = variants(HEAD + "k[g](x)", parse_values(["BLOCK=1, 2", "multibuffer=True,False", "BLOCK=2"]))
    assert [tuple(config.values()) for config, _ in found] == [(1, True), (1, False), (2, True), (2, False)]


@pytest.mark.parametrize(
    ("source", "values", "words"),
    [
        (HEAD, "BLOCK", "Write a name and its values"),
        (HEAD, "BLOCK=512,1024,...", "Spell out every value"),
        (HEAD, "BLOCK=" + ",".join(map(str, range(300))), "300 combinations"),
        (HEAD + "k[g](x)", "TILE=1", "no constant of the file"),
        (HEAD + "k[g](x, **more)", "BLOCK=1", "Pass BLOCK by its name"),
        ("@triton.autotune(C)\n" + HEAD + "k[g](x)", "BLOCK=1", "Add the values to its configs"),
    ],
)
def test_what_cannot_be_varied_is_named(source, values, words):
    with pytest.raises(TabError, match=words):
        variants(source, parse_values([values]))
