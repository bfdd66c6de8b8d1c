shift_constant_a62c17: The gate's fill value reaches only lanes that the store masks off.
shift_constant_87aa94: The second half's fill value reaches only lanes that the store masks off.
