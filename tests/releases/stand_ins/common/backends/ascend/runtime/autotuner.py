"""As a later release's does, it has a `run` of its own, and generates its configurations in there."""

import triton
from triton.runtime.autotuner import Autotuner


class Generating(Autotuner):
    def generate_key_and_configs(self):
        self.configs = [triton.Config({"BLOCK": block}) for block in (1 << 17, 512)]
        return "key"

    def run(self, *args, **kwargs):
        if self.generate_key_and_configs() not in self.cache:
            self.nargs = dict(zip(self.arg_names, args, strict=False))
            self.prune_configs(kwargs)
        raise RuntimeError("It would time them on a card.")


def autotune(configs, key, hints=None):
    return lambda function: Generating(function, function.arg_names, configs, key, None, None)
