from triton.backends.driver import DriverBase


def make_launcher(constants, signature, metadata):
    if unknown := [kind for kind in signature.values() if kind.startswith("*f") and kind[2] != "p"]:
        raise KeyError(unknown[0])


class Driver(DriverBase):
    """It never finds a card."""

    map_python_to_cpp_type = get_current_target = get_active_torch_device = get_benchmarker = None

    def __init__(self):
        raise OSError("CANN is not installed.")

    @classmethod
    def is_active(cls):
        return False
