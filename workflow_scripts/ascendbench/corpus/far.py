"""Cases whose caches are larger than 2^31 elements.

Such a case is built small. Vacant rows then go in front of each cache, and the indices move up to match.
The oracle and the judge see only the rows that are in use.
"""

from __future__ import annotations

from collections.abc import Iterator

import torch

from ascendbench.corpus.formulas import cdiv, evaluate
from ascendbench.corpus.inputs import Inputs, tensors_of
from ascendbench.corpus.spec import Pool
from ascendbench.errors import TabError
from ascendbench.executor.addresses import storage_key, whole_storage
from ascendbench.executor.vacancy import after_vacancy, vacancy

_ELEMENTS = 1 << 31


def moved_far(pool: Pool, inputs: Inputs, task_id: str) -> Inputs:
    caches = {key: inputs[key] for key in pool.caches if inputs[key] is not None}
    if not caches or not all(cache.ndim and cache.stride(0) for cache in caches.values()):
        raise TabError(f"{task_id}: a far case needs a cache of its pool, with rows that are not broadcast.")
    rows = cdiv(_ELEMENTS, next(iter(caches.values())).stride(0))
    moved = dict(inputs)
    storages: dict[int, torch.Tensor] = {}
    for key, cache in caches.items():
        vacant = rows * cache.stride(0) * cache.element_size()
        if storage_key(cache) not in storages:
            storages[storage_key(cache)] = after_vacancy(vacant, whole_storage(cache))
        memory = storages[storage_key(cache)]
        if vacancy(memory) != vacant:
            raise TabError(f"{task_id}: {key} shares memory with a cache whose rows have another size.")
        shape = (rows + len(cache), *cache.shape[1:])
        moved[key] = memory.view(cache.dtype).as_strided(shape, cache.stride(), cache.storage_offset())
    shifted = []
    for key, index, step in _indices(pool, inputs, task_id):
        if index.numel() and int(index.max()) + rows * step > torch.iinfo(index.dtype).max:
            raise TabError(f"{task_id}: {key} cannot hold the indices of a far case.")
        shifted.append((index, index.where(index < pool.reserved, index + rows * step)))
    # In place, which keeps the strides, and last, since two of them may share memory.
    for index, values in shifted:
        index.copy_(values)
    return moved


def vacant_rows(inputs: Inputs) -> dict[str, int]:
    """For each cache of a far case, how many rows are vacant at its start."""
    return {
        key: vacancy(tensor) // (tensor.stride(0) * tensor.element_size())
        for key, tensor in tensors_of(inputs).items()
        if vacancy(tensor)
    }


def rows_in_use(tensors: Inputs, inputs: Inputs) -> Inputs:
    """Without the rows that are vacant in the input of the same key."""
    skipped = vacant_rows(inputs)
    return {key: value[skipped[key] :] if key in skipped else value for key, value in tensors.items()}


def moved_near(pool: Pool | None, inputs: Inputs, task_id: str) -> Inputs:
    """The small case that a far one was made from. Any other case stays as it is."""
    skipped = vacant_rows(inputs)
    if not (pool and skipped):
        return inputs
    near = inputs | {key: inputs[key][vacant:].clone() for key, vacant in skipped.items()}
    rows = max(skipped.values())
    return near | {
        key: index.where(index < pool.reserved, index - rows * step)
        for key, index, step in _indices(pool, near, task_id)
    }


def _indices(pool: Pool, inputs: Inputs, task_id: str) -> Iterator[tuple[str, torch.Tensor, int]]:
    for key, step in pool.indices.items():
        if inputs[key] is not None:
            yield key, inputs[key], int(evaluate(str(step), inputs, task_id))
