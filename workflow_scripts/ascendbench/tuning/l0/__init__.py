"""The L0 GEMM tile model: cycles of one cube core for operands that are already in L1."""
