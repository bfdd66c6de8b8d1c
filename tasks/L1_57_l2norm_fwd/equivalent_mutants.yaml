shift_constant_c67a1b: It changes only the sums of rows past the end, which are never stored.
