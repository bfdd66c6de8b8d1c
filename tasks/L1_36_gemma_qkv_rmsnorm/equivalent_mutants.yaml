shift_constant_b1f1f9: The key weight's fill value reaches only lanes that the store masks off.
