shift_constant_76446b: The value fills lanes past the row's end, which the store masks off.
