"""Writes a function and its inputs for a process that has another Triton.

What that process can import, it imports, so that the module's own code meets the Ascend front end. The rest
goes by value: lambdas, closures, and all that a test file or a script defines.
"""

from __future__ import annotations

import functools
import importlib
import inspect
import linecache
import marshal
import pickle
import pkgutil
import sys
import sysconfig
import threading
from pathlib import Path
from types import CodeType, ModuleType
from typing import IO, Any

import cloudpickle
import numpy as np
import torch
from torch._library.custom_ops import CustomOpDef
from torch._ops import OpOverload, OpOverloadPacket

from ascendbench import paths
from ascendbench.checking import triton_objects
from ascendbench.checking.patches import patches_of
from ascendbench.checking.triton_objects import Recipe
from ascendbench.errors import TabError
from ascendbench.executor.addresses import storage_key, whole_storage

# cloudpickle keeps one list, for the whole process, of the modules that go by value.
_registering = threading.Lock()


def write(item: object, path: Path) -> None:
    with _registering, path.open("wb") as file:
        pickler = _Pickler(file)
        try:
            pickler.dump(item)
            pickler.dump(pickler.patches())
        except (pickle.PicklingError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise TabError(
                f"The function or its inputs cannot be sent to the process that checks them: {error}. "
                "Make that object inside the function, or run the test with `tab exec -m pytest`."
            ) from error
        finally:
            for module in pickler.registered:
                cloudpickle.unregister_pickle_by_value(module)


def read(path: Path) -> Any:
    """It imports the user's modules. The file is the caller's own, and as trusted as its code."""
    with path.open("rb") as file:
        unpickler = pickle.Unpickler(file)
        item, patches = unpickler.load(), unpickler.load()
    for name, members in patches.items():
        vars(importlib.import_module(name)).update(members)
    return item


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.registered: list[ModuleType] = []
        self._memories: dict[int, _Memory] = {}
        self._is_importable = functools.cache(_is_importable)
        self._imported: set[str] = set()

    def patches(self) -> dict[str, dict[str, Any]]:
        """For each of the user's modules that has gone by its name."""
        modules = {name: sys.modules[name] for name in sorted(self._imported)}
        return {name: patches_of(module, self._is_importable) for name, module in modules.items()}

    def reducer_override(self, item: Any) -> Any:
        if type(item) is torch.Tensor and item.layout == torch.strided and not item.is_meta:
            memory = self._memories.setdefault(storage_key(item), _Memory(item))
            layout = item.storage_offset(), item.shape, item.stride()
            return _tensor, (memory, item.dtype, layout, item.requires_grad)
        if isinstance(item, CodeType):
            # cloudpickle would forget its file, where Triton reads the source and to which findings point.
            cell = [] if Path(item.co_filename).exists() else linecache.getlines(item.co_filename)
            return _code, (marshal.dumps(item), cell)
        if item is torch.ops:
            return _operators, ([name for name in _modules_with_operators() if self._is_importable(name)],)
        if isinstance(item, CustomOpDef | OpOverload | OpOverloadPacket):
            return _operator, (torch.ops, str(getattr(item, "_opoverload", item)))
        if triton_objects.is_tritons(item) and (recipe := self._of_triton(item)):
            return recipe
        if inspect.ismodule(item):
            self._choose_way(item.__name__)
        elif inspect.isfunction(item) or inspect.isclass(item):
            self._choose_way(item.__module__)
        return super().reducer_override(item)

    def _of_triton(self, item: Any) -> Any:
        if recipe := triton_objects.public_name(item) or self._imported_kernel(item):
            return recipe
        if inspect.isfunction(item) or inspect.isclass(item):
            return None
        if not (recipe := triton_objects.recipe_of(item)):
            raise TypeError(f"cannot pickle Triton's {type(item).__name__}")
        return recipe

    def _imported_kernel(self, kernel: Any) -> Recipe | None:
        """A kernel's name stands for its outermost decorator."""
        function = triton_objects.python_function(kernel)
        if function is kernel or not inspect.isfunction(function):
            return None
        if not self._is_importable(function.__module__):
            return None
        self._choose_way(function.__module__)
        name = f"{function.__module__}:{function.__qualname__}"
        try:
            found = pkgutil.resolve_name(name)
        except (AttributeError, ValueError):
            return None
        while found is not kernel and hasattr(found, "fn"):
            found, name = found.fn, f"{name}.fn"
        return (pkgutil.resolve_name, (name,)) if found is kernel else None

    def _choose_way(self, name: str) -> None:
        module = sys.modules.get(name)
        if module is None or module.__name__ != name or name == "__main__" or _is_installed(module):
            return
        if self._is_importable(name):
            self._imported.add(name)
        elif name not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.registered.append(module)


def _is_installed(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    folders = [str(paths.PACKAGE), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))]
    return not file or any(Path(file).is_relative_to(folder) for folder in folders)


def _is_importable(name: str) -> bool:
    """By another process with this one's `sys.path`. A test file counts as not, since tests change it."""
    module = sys.modules.get(name)
    if module is None or name == "__main__":
        return False
    if _is_installed(module):
        return True
    if "@pytest_ar" in vars(module):
        return False
    top = name.partition(".")[0]
    specs = (finder.find_spec(top, None) for finder in sys.meta_path if hasattr(finder, "find_spec"))
    spec = next(filter(None, specs), None)
    if spec is None:
        return False
    places = [spec.origin, *(spec.submodule_search_locations or ())]
    file = Path(module.__file__ or "").resolve()
    return any(file.is_relative_to(Path(place).resolve()) for place in places if place)


def _modules_with_operators() -> list[str]:
    """`torch.ops` does not tell who registered an operator, but a module keeps the object that did."""
    holders = (CustomOpDef, torch.library.Library)
    return [
        name
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in ("torch", "ascendbench")
        and any(type(member) in holders for member in list(getattr(module, "__dict__", {}).values()))
    ]


def _operators(modules: list[str]) -> Any:
    for name in modules:
        importlib.import_module(name)
    return torch.ops


def _operator(operators: Any, dotted: str) -> Any:
    return functools.reduce(getattr, dotted.split("."), operators)


class _Memory:
    """A storage. torch's own pickles would give each view a copy of it."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self._tensor = tensor

    def __reduce__(self) -> Recipe:
        return _memory, (whole_storage(self._tensor).cpu().numpy(),)


def _memory(content: np.ndarray) -> torch.Tensor:
    return torch.tensor(content)


def _tensor(memory: torch.Tensor, dtype: torch.dtype, layout: Any, requires_grad: bool) -> torch.Tensor:
    return torch.empty(0, dtype=dtype).set_(memory.untyped_storage(), *layout).requires_grad_(requires_grad)


def _code(marshalled: bytes, cell: list[str]) -> CodeType:
    """`cell` is the source of code from a notebook, which is in no file."""
    code = marshal.loads(marshalled)
    if cell:
        linecache.cache[code.co_filename] = sum(map(len, cell)), None, cell, code.co_filename
    return code
