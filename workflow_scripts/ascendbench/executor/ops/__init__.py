"""The ops, by family. Importing a module adds its rules to `lowering.RULES`."""

import importlib
import pkgutil

for _family in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_family.name}")
