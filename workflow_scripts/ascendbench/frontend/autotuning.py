"""Hands an autotuned launch's configurations to the `Device`, in place of timing them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ascendbench.frontend.jit import setting
from ascendbench.frontend.patching import patched
from ascendbench.frontend.target import Candidate, Device, Dropped, Kernel, Tuning

# The configurations that pruning left, for each autotuner and each key that it has met on this device.
Pruned = dict[tuple[Any, Any], list[Any]]


@contextmanager
def tuning_on(device: Device) -> Iterator[None]:
    import triton.backends
    from triton.runtime.autotuner import Autotuner

    tuners = [Autotuner]
    if "ascend" in triton.backends.backends:
        from triton.runtime.autotiling_tuner import AutoTilingTuner

        tuners.append(AutoTilingTuner)
    pruned: Pruned = {}
    with ExitStack() as stack:
        for tuner in tuners:
            stack.enter_context(patched(tuner, run=functools.partialmethod(_run, device, pruned, tuner.run)))
        yield


class _Stop(Exception):
    """Leaves Triton's own `run` with what it has worked out so far."""


def _configs(
    tuner: Any, pruned: Pruned, real_run: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[list[Any], Any]:
    """The launch's configurations, and its key if it is new, which is when a device would tune."""
    if len(tuner.configs) == 1 and type(tuner).__name__ != "AutoTilingTuner":
        return tuner.configs, None
    prune, keys = tuner.prune_configs, []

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
        if stopped.args[0]:
            return stopped.args[0], stopped.args[1]
    raise ValueError(f"Pruning left {tuner.base_fn.__name__} with no configuration.")


def _run(
    tuner: Any, device: Device, pruned: Pruned, real_run: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    from triton.compiler.errors import CompileTimeAssertionFailure

    named = {**dict(zip(tuner.arg_names, args, strict=False)), **kwargs}
    launched = []

    def compile_(config: Any) -> Kernel:
        try:
            return tuner.fn.run(*args, **{**kwargs, "warmup": True}, **config.all_kwargs()).kernel
        except CompileTimeAssertionFailure as error:
            # Any other error of the front end ends a device's autotuner too.
            raise Dropped(error.finding.message) from error

    def run(config: Any) -> None:
        tuner.best_config = config
        if new_key is not None:
            tuner.cache[new_key] = config
        if config.pre_hook is not None:
            config.pre_hook({**named, **config.all_kwargs()})
        launched.append(tuner.fn.run(*args, **kwargs, **config.all_kwargs()))

    configs, new_key = _configs(tuner, pruned, real_run, args, kwargs)
    # As on a device, `reset_to_zero` acts only on the launch that tunes.
    if new_key is not None:
        tuner.pre_hook({**named, **configs[0].all_kwargs()}, reset_only=True)
    candidates = [
        Candidate(_described(config), functools.partial(compile_, config), functools.partial(run, config))
        for config in configs
    ]
    names = tuner.keys.values() if isinstance(tuner.keys, dict) else tuner.keys
    key = {
        name: setting(named[name]) for name in names if name in named and not hasattr(named[name], "shape")
    }
    # A hook of the author's own may put any argument back.
    has_hook = getattr(tuner, "user_defined_pre_hook", False) or all(config.pre_hook for config in configs)
    restored = list(tuner.arg_names) if has_hook else [*tuner.reset_to_zero, *tuner.restore_value]
    device.tune(Tuning(tuner.base_fn.__name__, key, candidates, restored))
    return launched[-1] if launched else None


def _described(config: Any) -> dict[str, Any]:
    """What the author wrote: the keyword arguments, and the options that are not at their defaults."""
    defaults = type(config)({}).all_kwargs()
    chosen = config.all_kwargs().items()
    return {
        key: setting(value) for key, value in chosen if key in config.kwargs or value != defaults.get(key)
    }
