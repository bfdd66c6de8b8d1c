shift_constant_a7efa2: The lanes that get this fill value are replaced by zero before the sum.
