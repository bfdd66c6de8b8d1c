narrow_offset_c2e30f: The strides are declared int64, so each product with the chunk's number is taken in 64 bits.
shift_constant_b41e71: The fill value only scales tokens past the chunk's end, for which `x` and `B` are loaded as zeros.
