shift_constant_0e6a44: With a step of one block, programs repeat one another's blocks and store the same codes there.
