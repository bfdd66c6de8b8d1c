"""The pretended card: what torch and Triton show to code that was written for an NPU or a GPU."""
