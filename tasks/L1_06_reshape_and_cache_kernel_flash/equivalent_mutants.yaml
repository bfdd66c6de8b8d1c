narrow_offset_6cea2c: The strides are declared int64, so each product is taken in 64 bits, and a slot itself is below 2^31.
