shift_constant_76446b: The value fills lanes past the row's end, which the store masks off.
shift_constant_c77cac: The gate's fill value reaches only lanes that the store masks off.
