shift_constant_e2ffb8: Where the running maximum is -inf, the first tile multiplies this sum by zero. Without a tile, the output is zero anyway.
shift_constant_5de3b2: Padding heads are never stored, and padding channels of the query meet zeros in the key.
shift_constant_04fcd2: The fill value is the slope of padding heads, which are never stored.
