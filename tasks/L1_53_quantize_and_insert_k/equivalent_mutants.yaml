narrow_intermediate_b10c61: The scale is a power of two in the normal range, which bfloat16 holds exactly.
