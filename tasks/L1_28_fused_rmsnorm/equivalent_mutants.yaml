shift_constant_8e7f75: The weight's fill value reaches only lanes that the store masks off.
