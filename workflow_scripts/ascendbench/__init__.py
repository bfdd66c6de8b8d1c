"""Grade ports of production Triton kernels to the Ascend 910B."""

__version__ = "0.1.0"
