"""A name whose statement could not run. It may be passed around, and fails only where it is used."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn


class Missing:
    def __init__(self, name: str, error: Callable[[], BaseException]) -> None:
        vars(self).update(_missing_name=name, _missing_error=error)

    def __repr__(self) -> str:
        return f"<{self._missing_name}, which could not be imported>"

    def __getattr__(self, attribute: str) -> Any:
        # Triton, pytest and `inspect` probe the objects of a module for such names.
        if attribute.startswith("_") or attribute == "pytestmark":
            raise AttributeError(attribute)
        return Missing(f"{self._missing_name}.{attribute}", self._missing_error)

    def _in_an_annotation(self, other: object) -> Missing:
        return self

    __getitem__ = __or__ = __ror__ = _in_an_annotation

    def __instancecheck__(self, instance: object) -> bool:
        """Nothing can have been made of a class that is missing."""
        return False

    def __eq__(self, other: object) -> bool:
        """`typing` compares the parts of an annotation. A comparison with a value is a use."""
        if isinstance(other, int | float | str):
            self._use()
        return self is other

    __hash__ = object.__hash__

    def _use(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self._missing_error()

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        for argument in (*args, *(kwargs or {}).values()):
            if isinstance(argument, Missing):
                argument._use()
        return NotImplemented

    __call__ = __mro_entries__ = __enter__ = __exit__ = __fspath__ = _use
    __bool__ = __index__ = __int__ = __float__ = __len__ = __iter__ = __contains__ = __setitem__ = _use
    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = _use
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = _use
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = _use
