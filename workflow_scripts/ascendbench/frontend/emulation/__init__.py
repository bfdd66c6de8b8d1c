"""Makes the pinned toolchain, or stock Triton on its native library, take a later release's programs."""
