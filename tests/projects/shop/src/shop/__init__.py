"""A package as an engine's plugin has it: most of what it imports is not on a laptop."""

import torch
from an_absent_server import Server, serve
from shop._build import CHIP

torch.ops.load_library("libshop.so")


class Shop(Server):
    pass


def opened(server: Server | None = None):
    return serve(server)


def register():
    return CHIP


MISTAKE = 1 / 0
AFTER = "still defined"
