shift_constant_1043c9: The padding of `x` meets zeros of the weights, or lies in rows that are not stored.
