shift_boundary_f6ed96: The loop ends before the token index reaches the length, so both comparisons always hold.
narrow_offset_13b0e8: It is a token's position, and only the states can span 2^31 elements.
narrow_offset_b7302c: It is a token's position, and only the states can span 2^31 elements.
narrow_offset_f03c51: It is a count of accepted tokens, which is small.
