shift_constant_8e7f75: The weight's fill value reaches only lanes that the store masks off.
narrow_offset_d9ca78: The offset is below 2^31, since every tensor has fewer elements than that.
