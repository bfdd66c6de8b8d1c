narrow_intermediate_b10c61: The scale is a power of two in the normal range, which bfloat16 holds exactly.
drop_mask_8a534e: The 448 codes are exactly seven groups of 64, so the mask is always true.
narrow_intermediate_548af0: Rounding to bfloat16 moves the logarithm by less than 0.006, and by a precondition none lies within 0.01 of an integer.
