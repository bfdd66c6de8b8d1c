"""Takes `kernel.ttir` to `kernel.mlir` with a later release's adapter, which is a part of its Python package.

python -m ascendbench.frontend.adapting PACKAGES CHIP OPTIONS ALL_BLOCKS_PARALLEL
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from ascendbench.fake_device.driver import Driver
from ascendbench.fake_device.target import Target
from ascendbench.frontend.adapters.base import default_as_on_the_chip
from ascendbench.frontend.adapters.choice import ascend_adapter


def main(packages: str, chip: str, options: str, all_blocks_parallel: str) -> None:
    os.environ["TRITON_ALL_BLOCKS_PARALLEL"] = all_blocks_parallel
    adapter = ascend_adapter(Path(packages))

    from triton.compiler import make_backend
    from triton.runtime import driver

    default_as_on_the_chip(adapter.release)
    target = Target.of_chip(chip)
    driver.set_active(Driver(target))
    backend = make_backend(driver.active.get_current_target())
    parsed = backend.parse_options(json.loads(options) | {"compile_on_910_95": target.is_a5})
    metadata = {"hash": "", "target": backend.target, **vars(parsed)}
    module = adapter.parsed(Path("kernel.ttir"), backend)
    # Between the front end's passes and Huawei's compiler.
    for stage in list(adapter.stages(backend, parsed).values())[1:-1]:
        module = stage(module, metadata)
    Path("kernel.mlir").write_text(str(module), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
