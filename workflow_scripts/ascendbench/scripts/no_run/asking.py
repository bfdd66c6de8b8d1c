"""What a script gets under `tab exec --no-run`, when it asks for values that are unknown.

Printing goes on. So does an assertion, which then counts as unchecked. Anything else ends the script.
"""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.testing._comparison import TensorLikePair
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from ascendbench.common.patching import patched
from ascendbench.errors import NotComputed
from ascendbench.fake_device.sides import tensors_in
from ascendbench.scripts.no_run.assertions import passing_answer
from ascendbench.scripts.no_run.sparing import Sparing
from ascendbench.scripts.no_run.unknown import at_calling_line, not_computed, set_unknown_cause, unknown_cause
from ascendbench.scripts.sources import launching_line, source_of_line

_PRINTS = ("__repr__", "__format__")
_QUESTIONS = ("allclose", "equal", "__bool__")
# Most of these pass no dispatch mode. The others are here to be named in the message.
_READS = ("tolist", "numpy", "__array__", "__dlpack__", "item", "__int__", "__float__", "__index__")
# These read the tensors in a list with dispatch modes switched off.
_GATHERS = ("tensor", "as_tensor", "asarray", "new_tensor")
_WATCHED = frozenset((*_PRINTS, *_QUESTIONS, *_READS, *_GATHERS))
_PLACEHOLDER = "<not computed>"


@contextmanager
def without_values(sparing: Sparing, unchecked: Callable[[str], None]) -> Iterator[None]:
    """`unchecked` hears of each assertion that was passed over."""
    compare_values, save = TensorLikePair._compare_values, torch.save
    draw_truncated = torch.nn.init._no_grad_trunc_normal_

    def pass_over(cause: str) -> None:
        unchecked(at_calling_line(f"no value was checked, since the values come from {cause}."))

    def compare_known_values(pair: TensorLikePair, actual: torch.Tensor, expected: torch.Tensor) -> None:
        """`torch.testing.assert_close` has compared shapes and dtypes by now."""
        if cause := unknown_cause([actual, expected]):
            pass_over(cause)
        else:
            compare_values(pair, actual, expected)

    def save_known_values(obj: object, *args: Any, **kwargs: Any) -> None:
        if cause := unknown_cause(tensors_in(obj)):
            raise not_computed("torch.save", cause)
        save(obj, *args, **kwargs)

    def draw_truncated_if_known(tensor: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        """It reads its own draws, to repeat those that are out of range."""
        with suppress(NotComputed):
            draw_truncated(tensor, *args, **kwargs)
        return tensor

    with (
        sparing,
        _Asking(sparing, pass_over),
        patched(TensorLikePair, _compare_values=compare_known_values),
        patched(torch, save=save_known_values),
        patched(torch.nn.init, _no_grad_trunc_normal_=draw_truncated_if_known),
    ):
        yield


class _Asking(TorchFunctionMode):
    def __init__(self, sparing: Sparing, pass_over: Callable[[str], None]) -> None:
        super().__init__()
        self._sparing, self._pass_over = sparing, pass_over

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        given = args[1:] if name == "new_tensor" else args
        cause = unknown_cause(tensors_in((given, kwargs))) if name in _WATCHED else None
        if cause and name in _PRINTS:
            return _described(args[0], name)
        if cause and name in _QUESTIONS:
            return self._answer(name, cause)
        if cause and name in _READS:
            raise not_computed(f"{name.strip('_')}()", cause)
        # The card carries function modes into threads and custom operators, but no dispatch mode.
        with nullcontext() if self._sparing in _get_current_dispatch_mode_stack() else self._sparing:
            result = func(*args, **kwargs)
        if cause:
            set_unknown_cause(result, cause)
        return result

    def _answer(self, question: str, cause: str) -> bool:
        answer = None
        place = None if _is_asked_by_torch() else launching_line()
        if place and (file := source_of_line(place.file, place.line, "")):
            answer = passing_answer(file, place.line, question)
        if answer is None:
            raise not_computed(f"{question.strip('_')}()", cause)
        self._pass_over(cause)
        return answer


def _is_asked_by_torch() -> bool:
    """Then the answer that an `assert` wants is for another question, and might never end a loop."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package != "ascendbench" and frame.f_code.co_name != "__torch_function__":
            return package == "torch"
    return False


def _described(tensor: torch.Tensor, how: str) -> str:
    if how == "__format__" and tensor.dim() == 0:
        return _PLACEHOLDER
    return f"tensor({_PLACEHOLDER}, size={tuple(tensor.shape)}, dtype={tensor.dtype})"
