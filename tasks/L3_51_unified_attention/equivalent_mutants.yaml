narrow_offset_939d70: The cache's strides are declared int64, so each product is taken in 64 bits, and a block number is an int32.
