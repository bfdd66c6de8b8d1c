narrow_offset_c2e30f: The strides are declared int64, so each product with the chunk's number is taken in 64 bits.
