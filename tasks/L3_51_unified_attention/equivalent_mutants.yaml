narrow_offset_939d70: The cache's strides are declared int64, so each product is taken in 64 bits, and a block number is an int32.
shift_boundary_58b38a: An image's first key is never ahead of a query in that image, so the ordinary mask already shows it wherever the window allows.
