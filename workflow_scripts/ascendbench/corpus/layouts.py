"""Turns the inputs that a task does not promise contiguous into strided, offset views."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import torch

from ascendbench.corpus.inputs import Inputs, tensors_of
from ascendbench.corpus.spec import AS_VIEWS, Layout, Like
from ascendbench.executor.addresses import span_elements, storage_key
from ascendbench.tolerance import bits_of

# In elements. Serving's views start and step at such multiples too, so they are aligned as their rows are.
_GAP = 32
# NaN in every float format, and -1 in every signed integer.
_FILLER = 0xFF
_IN_WORDS = {
    "contiguous": "contiguous",
    "rows": "strided, with a contiguous last axis",
    "any": "strided on every axis",
    "described": "as described",
}


def in_words(layout: Layout) -> str:
    if isinstance(layout, Like):
        return f"strided like `{layout.like}`"
    if isinstance(layout, list):
        return f"strided on {'axis' if len(layout) == 1 else 'axes'} {', '.join(map(str, layout))} only"
    return _IN_WORDS[layout]


def free_axes(layout: Layout, tensor: torch.Tensor) -> list[int]:
    """Those that may have any stride."""
    axes = range(tensor.ndim)
    if isinstance(layout, list):
        return [axis for axis in axes if axis in layout or axis - tensor.ndim in layout]
    if layout == "rows":
        return list(axes[:-1])
    return list(axes) if layout == "any" else []


def as_views(layouts: Mapping[str, Layout], inputs: Inputs) -> Inputs:
    """The same values. Each view has gaps of its own sizes, so no stride can stand in for another."""
    views = dict(inputs)
    made: dict[object, torch.Tensor] = {}
    for key, tensor in tensors_of(inputs).items():
        layout = layouts.get(key, "described")
        owner = layout.like if isinstance(layout, Like) else key
        if axes := free_axes(layouts.get(owner, "described"), tensor):
            # Two keys for one tensor stay that.
            identity = storage_key(tensor), tensor.storage_offset(), tensor.shape, tensor.stride()
            if identity not in made:
                made[identity] = _spread(tensor, axes, list(inputs).index(owner))
            views[key] = made[identity]
    return views


def _spread(tensor: torch.Tensor, axes: list[int], number: int) -> torch.Tensor:
    """It keeps the order of the axes in memory, and those that are broadcast. `number` varies the gaps."""
    strides, packed = [0] * tensor.ndim, 1
    moving = [axis for axis in range(tensor.ndim) if tensor.stride(axis)]
    for axis in sorted(moving, key=lambda axis: (tensor.stride(axis), -axis)):
        is_innermost = not any(strides)
        gap = 1 + number % 3 if is_innermost else _GAP * (1 + (number + axis) % 7)
        strides[axis] = packed + gap if axis in axes else packed
        packed = strides[axis] * max(tensor.shape[axis], 1)
    offset = _GAP * (1 + number % 5)
    size = (offset + span_elements(tuple(tensor.shape), tuple(strides)) + _GAP) * tensor.element_size()
    memory = torch.full((size,), _FILLER, dtype=torch.uint8)
    view = memory.view(tensor.dtype).as_strided(tensor.shape, strides, offset)
    once = tuple(slice(None) if stride else slice(1) for stride in strides)
    bits_of(view)[once] = bits_of(tensor)[once]
    return view


def broken_promises(layouts: Mapping[str, Layout], inputs: Inputs) -> Iterator[str]:
    """Where a case's inputs are not as the contract says."""
    if not layouts:
        return
    tensors = tensors_of(inputs)
    for key, tensor in tensors.items():
        if (layout := layouts.get(key)) is None:
            yield f"`layouts` says nothing of {key}."
        elif not _holds(layout, tensor, tensors):
            yield f"{key} has the strides {tensor.stride()}, but its layout is: {in_words(layout)}."


def _holds(layout: Layout, tensor: torch.Tensor, tensors: Mapping[str, torch.Tensor]) -> bool:
    if isinstance(layout, Like):
        other = tensors.get(layout.like, tensor)
        # Of tensors with other shapes, only the first axis can be alike.
        axes = tensor.ndim if other.shape == tensor.shape else 1
        return other.stride()[:axes] == tensor.stride()[:axes]
    if layout == "described" or not tensor.numel():
        return True
    free, packed = free_axes(layout, tensor), 1
    for axis in reversed(range(tensor.ndim)):
        if axis in free:
            packed = tensor.stride(axis)
        elif tensor.shape[axis] > 1 and tensor.stride(axis) != packed:
            return False
        packed *= tensor.shape[axis]
    return True


def untried_strides(layouts: Mapping[str, Layout], cases: Iterable[tuple[bool, Inputs]]) -> list[str]:
    """Free axes that are never strided where it shows. Each case comes with whether it is `as_views`."""
    tried: dict[tuple[str, int], bool] = {}
    for is_as_views, inputs in cases:
        for key, tensor in tensors_of(inputs).items():
            for axis in free_axes(layouts.get(key, "described"), tensor):
                if tensor.shape[axis] > 1 and tensor.stride(axis):
                    place = key, axis - tensor.ndim
                    tried[place] = tried.get(place, False) or is_as_views
    return [
        f"no case with `{AS_VIEWS}: true` has {key} with more than one element on axis {axis}."
        for (key, axis), is_tried in tried.items()
        if not is_tried
    ]
