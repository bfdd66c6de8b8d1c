shift_constant_d1f765: The padding of `x` meets zeros of the weights, or lies in rows that are not stored.
