"""A compiled kernel, as traces and results describe it."""

from __future__ import annotations

from ascendbench.common.models import Model

Setting = bool | int | float | str | None
# JSON has no infinity and no NaN, so those become text.
_LARGEST_PLAIN = 1e308


def setting(value: object) -> Setting:
    value = getattr(value, "value", value)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float) and abs(value) < _LARGEST_PLAIN:
        return value
    return str(value)


class Kernel(Model):
    """One specialisation of a `@triton.jit` function."""

    name: str
    ttir: str
    # The run-time parameters, in the order of the TTIR's.
    parameters: list[str]
    constexprs: dict[str, Setting] = {}
    # The launch options that differ from the back end's defaults.
    options: dict[str, Setting] = {}
    # The masked loads written without `other`, numbered among the TTIR's loads. Ascend dialect only.
    bare_loads: list[int] = []

    def with_ttir(self, ttir: str) -> Kernel:
        return self.model_copy(update={"ttir": ttir})


class BufferUse(Model):
    used_bytes: int
    capacity_bytes: int
