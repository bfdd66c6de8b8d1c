"""What a card has and the pretended one lacks. Each fault is also the exception that a probe expects."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NoReturn

from ascendbench.errors import HarnessFault


class Lacking(HarnessFault):
    # Whether no torch_npu that we know has the name. A grade then takes it for the port's own mistake.
    may_be_misspelt = False


class LackingAttribute(Lacking, AttributeError):
    """`hasattr`, and `getattr` with a default, pass over it."""


class LackingModule(Lacking, ModuleNotFoundError):
    """`except ImportError` catches it."""


class LackingKernel(Lacking, NotImplementedError):
    """It takes the place of torch's own error."""


def not_provided(what: str) -> str:
    return f"{what} is not supported without a card."


def refusing(what: str) -> Callable[..., NoReturn]:
    """A function or a method that only a card has."""

    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise Lacking(not_provided(what))

    return refuse


def lacking_name(kind: type[Lacking], owner: str, name: str, real: Collection[str] | None) -> Lacking:
    """`real` has the public names of the owner on a card, where we know them."""
    if real is None or name in real or name.startswith("_"):
        return kind(not_provided(f"{owner}.{name}"))
    error = kind(f"{owner} has no `{name}` that ascendbench knows. Check the spelling.")
    error.may_be_misspelt = True
    return error


def lacking_attributes(owner: str, real: Collection[str] | None = None) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`."""

    def refuse(name: str) -> NoReturn:
        raise lacking_name(LackingAttribute, owner, name, real)

    return refuse


class Partial:
    """An object that has only some attributes of the one that it stands for."""

    def __getattr__(self, name: str) -> NoReturn:
        raise LackingAttribute(not_provided(f"{type(self).__name__}.{name}"))
