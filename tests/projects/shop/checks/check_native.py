from shop._native import fused


def test_fused():
    assert fused()
