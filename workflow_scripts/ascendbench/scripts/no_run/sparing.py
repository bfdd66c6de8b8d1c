"""Spares `tab exec --no-run` the torch ops whose inputs are unknown, or whose results are too large.

torch's meta kernels then check the arguments, and give each result's layout.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from ascendbench.fake_device.sides import tensors_in
from ascendbench.scripts.no_run.unknown import not_computed, set_unknown_cause, unknown_cause, unknown_like
from ascendbench.scripts.sources import launching_line

# Work is counted in elements of results. An op with less than this is always done.
_FREE = 1 << 18
# For one op. Indices get more, since grids and loop bounds depend on them.
_MOST = {"data": 1 << 24, "indices": 1 << 26}
# For all the ops between two launches, for each of those two kinds.
_BUDGET = 1 << 27
_PRODUCTS_PER_ELEMENT = 32
_INDEX_TYPES = (torch.int16, torch.int32, torch.int64, torch.uint16, torch.uint32, torch.uint64)

# By op: how many products each element of its result sums.
_DEPTHS: dict[str, Callable[..., int]] = {
    **dict.fromkeys(("mm", "bmm", "_int_mm", "_scaled_mm"), lambda left, *_: left.shape[-1]),
    **dict.fromkeys(("addmm", "addmm_", "baddbmm", "baddbmm_"), lambda _, left, *rest: left.shape[-1]),
    "convolution": lambda _, weight, *rest: math.prod(weight.shape[1:]),
    "_scaled_dot_product_flash_attention_for_cpu": lambda _, keys, *rest: 2 * keys.shape[-2],
}
_OVERWRITING = ("copy_", "fill_", "zero_", "normal_", "uniform_", "random_")
_UNDECLARED_VIEWS = ("_unsafe_view", "unsafe_split", "unsafe_split_with_sizes", "set_")
_ABOUT_LAYOUT = ("is_set_to", "is_same_size", "is_pinned")
# Their results grow with the square of an argument.
_SQUARING = ("eye", "diag_embed", "tril_indices", "triu_indices")
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


@dataclass
class _Call:
    op: OpOverload
    args: Sequence[Any]
    kwargs: Mapping[str, Any]

    def run(self) -> Any:
        return self.op(*self.args, **self.kwargs)

    @property
    def name(self) -> str:
        return str(self.op.overloadpacket.__name__)

    @cached_property
    def tensors(self) -> list[torch.Tensor]:
        return tensors_in((self.args, self.kwargs))

    @cached_property
    def targets(self) -> list[torch.Tensor]:
        """What it changes in place."""
        parameters = self.op._schema.arguments
        given = {item.name: value for item, value in zip(parameters, self.args, strict=False)}
        given.update(self.kwargs)
        return tensors_in([given.get(item.name) for item in parameters if item.is_write])

    @property
    def moves_no_data(self) -> bool:
        is_view = self.op.is_view or torch.Tag.inplace_view in self.op.tags or self.name in _UNDECLARED_VIEWS
        return is_view or self.name in _ABOUT_LAYOUT or str(self.kwargs.get("device")) == "meta"

    @property
    def is_on_plain_tensors(self) -> bool:
        return all(item.layout == torch.strided and not item.is_meta for item in self.tensors)

    @property
    def sources(self) -> list[torch.Tensor]:
        """The tensors whose values decide what its results' storages hold."""
        is_factory = self.name.endswith("_like") or self.name.startswith("new_")
        if is_factory or (self.name in _OVERWRITING and _fills_its_storage(self.args[0])):
            return self.tensors[1:]
        return self.tensors

    @property
    def is_surely_cheap(self) -> bool:
        """A quick test, since a meta kernel takes longer than most small ops."""
        if self.targets and self.name not in _DEPTHS and not unknown_cause(self.targets):
            return True  # It makes nothing larger than what has been computed.
        if self.name in _SQUARING:
            return False
        if torch.Tag.pointwise in self.op.tags and len({item.shape for item in self.tensors}) == 1:
            return self.tensors[0].numel() <= _FREE
        numbers = [leaf for leaf in tree_leaves((self.args, self.kwargs)) if isinstance(leaf, int | float)]
        factors = [*numbers, *(item.numel() for item in self.tensors)]
        return math.prod(max(1.0, abs(float(factor))) for factor in factors) <= _FREE

    def outlined(self) -> _Call:
        """The same call on meta tensors."""

        def outline(tensor: torch.Tensor) -> torch.Tensor:
            is_mask = self.name == "index" and tensor.dtype == torch.bool and tensor is not self.args[0]
            if is_mask and not unknown_cause([tensor]):
                return tensor  # Its values give the result's shape.
            return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")

        args, kwargs = tree_map_only(torch.Tensor, outline, (self.args, dict(self.kwargs)))
        if any(item.name == "device" and item.kwarg_only for item in self.op._schema.arguments):
            kwargs["device"] = torch.device("meta")
        return _Call(self.op, args, kwargs)


class Sparing(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self._spent = Counter[str]()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise torch imports dynamo at the first op, which takes two seconds."""
        return False

    def renew_budget(self) -> None:
        self._spent.clear()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        call = _Call(func, args, kwargs or {})
        if func.namespace not in ("aten", "prims"):
            return call.run()  # A script's own operator, whose ops and launches come here one by one.
        if torch._C._dispatch_has_kernel_for_dispatch_key(func.name(), _COMPOSITE):
            # Where autograd is off, as in inference mode, torch has not yet taken such an op apart.
            with self:
                return func._op_dk(_COMPOSITE, *call.args, **call.kwargs)
        with torch._C.DisableTorchFunction():
            if call.moves_no_data or not call.is_on_plain_tensors:
                return call.run()
            if cause := unknown_cause(call.sources):
                return _of_unknown(call, cause)
            return self._of_known(call)

    def _of_known(self, call: _Call) -> Any:
        if call.is_surely_cheap:
            return _computed(call)
        outlined = call.outlined()
        try:
            outlines = outlined.run()
        except Exception:
            # The op needs the values, or the call is wrong and the CPU will say how.
            return _computed(call)
        if self._affords(call, tensors_in(outlines)):
            return _computed(call)
        place = launching_line()
        cause = f"{call.name} at {place.file}:{place.line}" if place else call.name
        return _skipped(call, outlined, outlines, f"{cause}, which was too much work")

    def _affords(self, call: _Call, outlines: list[torch.Tensor]) -> bool:
        kind = "indices" if any(item.dtype in _INDEX_TYPES for item in outlines) else "data"
        work = max((item.numel() for item in outlines), default=0)
        if depth := _DEPTHS.get(call.name):
            work += work * depth(*call.args) // _PRODUCTS_PER_ELEMENT
        if work <= _FREE:
            return True
        if work > min(_MOST[kind], _BUDGET - self._spent[kind]):
            return False
        self._spent[kind] += work
        return True


def _computed(call: _Call) -> Any:
    result = call.run()
    for target in call.targets:
        set_unknown_cause(target, None)
    return result


def _of_unknown(call: _Call, cause: str) -> Any:
    if torch.Tag.data_dependent_output in call.op.tags:
        raise not_computed("Python", cause)
    outlined = call.outlined()
    try:
        outlines = outlined.run()
    except RuntimeError as error:
        if isinstance(error, NotImplementedError) or torch.Tag.dynamic_output_shape in call.op.tags:
            raise not_computed(f"the shape that {call.name} gives", cause) from None
        raise
    return _skipped(call, outlined, outlines, cause)


def _skipped(call: _Call, outlined: _Call, outlines: Any, cause: str) -> Any:
    """The call's result, given that of its outline."""
    targets = {}
    for target, outline in zip(call.targets, outlined.targets, strict=True):
        if target.shape != outline.shape:  # `out=` resizes.
            target.set_(unknown_like(outline, cause))  # type: ignore[call-overload]
        if target.numel():
            set_unknown_cause(target, cause)
        targets[id(outline)] = target

    def result(outline: torch.Tensor) -> torch.Tensor:
        return targets[id(outline)] if id(outline) in targets else unknown_like(outline, cause)

    return tree_map_only(torch.Tensor, result, outlines)


def _fills_its_storage(tensor: torch.Tensor) -> bool:
    return tensor.is_contiguous() and tensor.nbytes == tensor.untyped_storage().nbytes()
