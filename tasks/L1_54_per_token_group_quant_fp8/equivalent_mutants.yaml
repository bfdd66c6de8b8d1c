narrow_offset_6e717c: By a precondition x spans fewer than 2^31 elements.
narrow_offset_b55e36: The product is an offset within one row.
narrow_offset_5e63cd: The codes are as many as the elements of x, which by a precondition are fewer than 2^31.
