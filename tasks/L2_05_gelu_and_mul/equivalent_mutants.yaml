shift_constant_a62c17: The gate's fill value reaches only lanes that the store masks off.
