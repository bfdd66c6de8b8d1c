"""While a graph is captured, the card's work is written down and none of it runs."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from ascendbench.fake_device import custom_operators, sides
from ascendbench.fake_device.calls import Call
from ascendbench.fake_device.lacking import Lacking, not_provided
from ascendbench.fake_device.target import Device
from ascendbench.schemas.kernel import Kernel

Step = Callable[[], object]

_ALLOCATIONS = {"empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"}
_FROM_HOST_DATA = (torch.tensor, torch.as_tensor, torch.asarray)
_META = torch.device("meta")
_thread = threading.local()


def underway() -> Capture | None:
    return getattr(_thread, "capture", None)


def wait_for_card(what: str) -> None:
    """Host code is about to wait for the card's work."""
    if capture := underway():
        capture.refuse(what)


def submit(step: Step) -> None:
    if capture := underway():
        capture.steps.append(step)
    else:
        step()


def launch(device: Device, kernel: Kernel, grid: tuple[int, int, int], arguments: Sequence[Any]) -> None:
    def step() -> None:
        with torch._C.DisableTorchFunction():
            device.launch(kernel, grid, held)

    held = _frozen(arguments) if underway() else arguments
    submit(step)


class Capture(TorchDispatchMode):
    def __init__(self, device: Device) -> None:
        super().__init__()
        self.steps: list[Step] = []
        # The first thing that was refused. It spoils the capture, even if host code catches the error.
        self.refused: str | None = None
        self._device = device
        # An op names no side, so the torch function that it comes from tells.
        self._is_for_card = False

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise torch imports dynamo at the first op, which takes two seconds."""
        return False

    def begin(self) -> None:
        _thread.capture = self
        self.__enter__()

    def end(self) -> None:
        self.__exit__(None, None, None)
        _thread.capture = None

    def refuse(self, what: str) -> NoReturn:
        self.refused = self.refused or what
        raise RuntimeError(
            f"{what} is not permitted while a graph is captured, since it waits for the card. "
            "Do it before the capture."
        )

    @contextmanager
    def following(self, call: Call) -> Iterator[None]:
        """Around each torch function that host code calls."""
        if _is_blocking_move(call):
            self.refuse("A copy between the host and the card, without non_blocking=True,")
        with self._ops_for_card(call.involves_card()):
            yield

    @contextmanager
    def _ops_for_card(self, is_for_card: bool) -> Iterator[None]:
        before = self._is_for_card
        self._is_for_card = is_for_card
        try:
            yield
        finally:
            self._is_for_card = before

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if not self._is_for_card:
            return func(*args, **kwargs)
        with self:
            # In inference mode, nothing has taken `reshape`, `to` or `item` apart yet.
            if func._can_decompose() and torch.is_inference_mode_enabled():
                return func.decompose(*args, **kwargs)
            if custom_operators.is_host_code(func):
                with self._ops_for_card(False):
                    return custom_operators.call_implementation(func, args, kwargs)
        name = func.overloadpacket.__name__
        if func.is_view or name in _ALLOCATIONS or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        if _shows_values(func, args, kwargs):
            self.refuse("Reading a tensor's value" if name == "_local_scalar_dense" else f"`{name}`")
        with torch._C.DisableTorchFunction():
            return self._recorded(func, args, kwargs)

    def _recorded(self, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """The op's results, with their shapes and without their values."""
        given: dict[int, torch.Tensor] = {}

        def hollow(tensor: torch.Tensor) -> torch.Tensor:
            twin = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=_META)
            given[id(twin)] = tensor
            return twin

        def real(twin: torch.Tensor) -> torch.Tensor:
            if (tensor := given.get(id(twin))) is not None:
                return tensor if tensor.shape == twin.shape else tensor.resize_(twin.shape)
            tensor = torch.empty_strided(twin.shape, twin.stride(), dtype=twin.dtype)
            self._device.allocated(tensor)
            return tensor

        twins = tree_map_only(torch.Tensor, hollow, (args, kwargs))
        results = tree_map_only(torch.Tensor, real, _shapes_of(op, *twins))
        if op is not torch.ops.aten.copy_.default:
            args = tree_map_only(torch.Tensor, _by_value_if_host_scalar, args)
        self.steps.append(partial(_replay, op, *_frozen((args, kwargs, results))))
        return results


def _shapes_of(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    on_meta = {"device": _META, "generator": None}
    try:
        return op(*args, **{key: on_meta.get(key, value) for key, value in kwargs.items()})
    except NotImplementedError as error:
        raise Lacking(not_provided(f"Capturing {op} in a graph")) from error


def _replay(op: Any, args: Any, kwargs: dict[str, Any], results: Any) -> None:
    computed = op(*args, **kwargs)
    for kept, fresh in zip(sides.tensors_in(results), sides.tensors_in(computed), strict=True):
        if not kept.is_set_to(fresh):
            kept.copy_(fresh)


def _frozen(tree: Any) -> Any:
    """A graph holds addresses and layouts, so it does not follow `x.data = y` or `x.t_()`."""
    with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
        return tree_map_only(torch.Tensor, lambda tensor: tensor.data, tree)


def _by_value_if_host_scalar(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.clone() if tensor.dim() == 0 and sides.is_on_host(tensor) else tensor


def _shows_values(op: Any, args: Any, kwargs: dict[str, Any]) -> bool:
    if op.overloadpacket is torch.ops.aten.index:
        return any(index.dtype == torch.bool for index in sides.tensors_in(args[1]))
    decides_a_shape = torch.Tag.dynamic_output_shape in op.tags and kwargs.get("output_size") is None
    return decides_a_shape or torch.Tag.data_dependent_output in op.tags


def _is_blocking_move(call: Call) -> bool:
    # `non_blocking` is the first flag of `to` and of `copy_`.
    flags = [argument for argument in call.args[1:] if isinstance(argument, bool)]
    if call.kwargs.get("non_blocking") or (call.name in ("to", "copy") and flags[:1] == [True]):
        return False
    on_host = [sides.is_on_host(tensor) for tensor in call.tensors()]
    if call.function is torch.Tensor.copy_:
        return len(set(on_host)) > 1
    if call.function is torch.Tensor.new_tensor:
        return on_host == [False] and not call.to_host
    if call.function in _FROM_HOST_DATA and not on_host:
        return call.to_host is False
    is_move = call.function is torch.Tensor.to or call.function in _FROM_HOST_DATA
    return is_move and call.to_host is not None and call.to_host != on_host[0]
