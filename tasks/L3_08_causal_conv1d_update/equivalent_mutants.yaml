shift_boundary_f6ed96: The loop ends before the token index reaches the length, so both comparisons always hold.
