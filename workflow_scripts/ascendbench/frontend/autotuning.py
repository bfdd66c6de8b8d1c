"""Hands an autotuned launch's configurations to the `Device`, in place of timing them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ascendbench.common.patching import patched
from ascendbench.fake_device import capturing
from ascendbench.fake_device.target import Candidate, Device, Tuning, Unusable
from ascendbench.schemas.findings import FindingError
from ascendbench.schemas.kernel import Kernel, Setting, setting

# The configurations that pruning left, for each autotuner and each key that it has met on this device.
Pruned = dict[tuple[Any, Any], list[Any]]


@contextmanager
def tuning_on(device: Device) -> Iterator[None]:
    from triton.runtime.autotuner import Autotuner

    pruned: Pruned = {}
    with patched(Autotuner, run=functools.partialmethod(_run, device, pruned, Autotuner.run)):
        yield


def follow_ascends_tuners() -> None:
    """From 3.2.1, an import brings in a subclass that has a `run` of its own, and generates inside it."""
    from triton.runtime.autotuner import Autotuner

    def adopt(subclass: Any, **_: Any) -> None:
        if "generate_key_and_configs" in vars(subclass):
            subclass.generating_run, subclass.lets_a_launch_override = subclass.run, True
            del subclass.run

    for subclass in Autotuner.__subclasses__():
        adopt(subclass)
    Autotuner.__init_subclass__ = classmethod(adopt)


class _Stop(Exception):
    """Leaves Triton's own `run` with what it has worked out so far."""

    def __init__(self, configs: list[Any], new_key: Any) -> None:
        self.configs, self.new_key = configs, new_key


def _configs(
    tuner: Any, pruned: Pruned, real_run: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[list[Any], Any]:
    """The launch's configurations, and its key if this device has not met it."""
    if hasattr(tuner, "generating_run"):
        real_run = type(tuner).generating_run
    elif len(tuner.configs) == 1:
        return tuner.configs, None
    prune = tuner.prune_configs
    keys = []

    class Cache(dict[Any, Any]):
        def __contains__(self, key: object) -> bool:
            if (tuner, key) in pruned:
                raise _Stop(pruned[tuner, key], None)
            keys.append(key)
            return False

    def stop(given: dict[str, Any]) -> None:
        if configs := list(prune(given)):
            pruned[tuner, keys[0]] = configs
        raise _Stop(configs, keys[0])

    try:
        with patched(tuner, prune_configs=stop, cache=Cache()):
            real_run(tuner, *args, **kwargs)
    except _Stop as stopped:
        if stopped.configs:
            return stopped.configs, stopped.new_key
    raise ValueError(f"Pruning left {tuner.base_fn.__name__} with no configuration.")


class _Launch:
    """One launch of an autotuned kernel, which any of its configurations may carry out."""

    def __init__(self, tuner: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._tuner, self._args, self._kwargs = tuner, args, kwargs
        self.named = {**dict(zip(tuner.arg_names, args, strict=False)), **kwargs}
        self.new_key: Any = None
        self.result: Any = None

    def candidate(self, config: Any) -> Candidate:
        return Candidate(_described(config), lambda: self.compile(config), lambda: self._run(config))

    def compile(self, config: Any) -> Kernel:
        from triton.compiler.errors import CompileTimeAssertionFailure

        try:
            compiled = self._tuner.fn.run(*self._args, **self._keywords(config) | {"warmup": True})
        except CompileTimeAssertionFailure as error:
            # Any other error of the front end ends a device's autotuner too.
            raise Unusable(error.finding.message) from error
        if isinstance(compiled, tuple):
            # `libentry` gives the constexprs beside it.
            compiled, _ = compiled
        return compiled.kernel

    def key(self) -> dict[str, Setting]:
        keys = self._tuner.keys
        names = keys.values() if isinstance(keys, dict) else keys
        given = {name: self.named[name] for name in names if name in self.named}
        return {name: setting(value) for name, value in given.items() if not hasattr(value, "shape")}

    def _run(self, config: Any) -> None:
        self._tuner.best_config = config
        if self.new_key is not None:
            self._tuner.cache[self.new_key] = config
        if config.pre_hook is not None:
            config.pre_hook({**self.named, **config.all_kwargs()})
        self.result = self._tuner.fn.run(*self._args, **self._keywords(config))

    def _keywords(self, config: Any) -> dict[str, Any]:
        if getattr(self._tuner, "lets_a_launch_override", False):
            return config.all_kwargs() | self._kwargs
        if twice := (config.all_kwargs().keys() & self._kwargs.keys()):
            raise TypeError(f"{min(twice)} is given both by the launch and by an autotune configuration.")
        return self._kwargs | config.all_kwargs()


def _run(
    tuner: Any, device: Device, pruned: Pruned, real_run: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    launch = _Launch(tuner, args, kwargs)
    name = tuner.base_fn.__name__
    if generator := getattr(tuner, "generator", None):
        tuner.configs = _generated(tuner, device, launch.named)
    configs, launch.new_key = _configs(tuner, pruned, real_run, args, kwargs)
    if name in device.pinned:
        configs = _narrowed(configs, device.pinned[name], launch.compile)
    # As on a device, `reset_to_zero` acts only on the process's first launch with a key, which tunes.
    if launch.new_key is not None and launch.new_key not in tuner.cache:
        if len(configs) > 1:
            capturing.wait_for_card(f"The first launch of {name} with this key, which times it,")
        tuner.pre_hook({**launch.named, **configs[0].all_kwargs()}, reset_only=True)
    candidates = [launch.candidate(config) for config in configs]
    findings = generator.findings(tuner, launch.named) if generator else []
    device.tune(Tuning(name, launch.key(), candidates, _restored(tuner, configs), findings))
    return launch.result


def _restored(tuner: Any, configs: list[Any]) -> list[str]:
    """A hook of the author's own may put any argument back."""
    has_hook = getattr(tuner, "user_defined_pre_hook", False) or all(config.pre_hook for config in configs)
    return list(tuner.arg_names) if has_hook else [*tuner.reset_to_zero, *tuner.restore_value]


def _generated(tuner: Any, device: Device, named: dict[str, Any]) -> list[Any]:
    """Sizes decide what is generated, so a pinned configuration may come from a launch of another size."""
    import triton

    try:
        configs = tuner.generator.configs(tuner, named)
    except FindingError as error:
        device.refused(error.finding, droppable=False)
        raise
    known = list(map(_described, configs))
    pinned = device.pinned.get(tuner.base_fn.__name__, [])
    return configs + [triton.Config(dict(config)) for config in pinned if config not in known]


def _narrowed(
    configs: list[Any], pinned: list[dict[str, Any]], compile_: Callable[[Any], Kernel]
) -> list[Any]:
    """Where none of the pinned ones is usable, another joins them so that the host can go on."""
    chosen = [config for config in configs if _described(config) in pinned]
    for config in chosen + configs:
        with suppress(Unusable):
            compile_(config)
            return chosen if config in chosen else [*chosen, config]
    return configs


def _described(config: Any) -> dict[str, Any]:
    """What the author wrote: the keyword arguments, and the options that are not at their defaults."""
    defaults = type(config)({}).all_kwargs()
    chosen = config.all_kwargs().items()
    return {
        key: setting(value) for key, value in chosen if key in config.kwargs or value != defaults.get(key)
    }
