shift_constant_f51cb6: The bias's fill value reaches only lanes that the store masks off.
