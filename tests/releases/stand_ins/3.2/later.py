"""Changes the internals of 3.2.0 in the ways that 3.2.1 did."""

import sys
import types

import triton.language as tl
from triton._C import libtriton
from triton.backends import backends
from triton.compiler import ASTSource

patch = sys.modules["triton.triton_patch.language.semantic"]
# By the context's identity: the sets of dialects that were loaded into it.
dialects = {}


def add_module(name, **members):
    parent, _, last = name.rpartition(".")
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(members)
    setattr(sys.modules[parent], last, sys.modules[name])


def add_dialects(name):
    add_module(name, load_dialects=lambda context: dialects.setdefault(id(context), set()).add(name))


def make_ir(source, *rest, original=ASTSource.make_ir):
    assert len(dialects.pop(id(rest[-1]), ())) == 2, "A dialect is not loaded."
    return original(source, *rest)


def pack_metadata(backend, metadata, original=backends["ascend"].compiler.pack_metadata):
    return original(backend, metadata._replace(name=" ".join(metadata.name.rsplit("_", 1))))


def add_stages(backend, stages, options, original=backends["ascend"].compiler.add_stages):
    """The core type is joined to a kernel's name with an underscore."""
    original(backend, stages, options)
    compile_ = stages["npubin"]

    def renaming(module, metadata):
        binary = compile_(module, metadata)
        metadata["name"] = metadata["name"].replace(" ", "_")
        return binary

    stages["npubin"] = renaming


add_module(f"{libtriton.__name__}.ascend")
add_dialects(f"{libtriton.__name__}.ascend.ir")
add_dialects(f"{libtriton.__name__}.buffer_ir")
ASTSource.make_ir = make_ir
backends["ascend"].compiler.pack_metadata = pack_metadata
backends["ascend"].compiler.add_stages = add_stages

# Loads are built in the language's own module, and the old names are gone.
tl.semantic._load_legacy = patch._load_legacy
patch._load_legacy = lambda *args: tl.semantic._load_legacy(*args)
del tl.extra.ascend, tl.extract_slice
for gone in ("triton.language.extra.ascend", patch.__name__):
    sys.modules[gone] = None
