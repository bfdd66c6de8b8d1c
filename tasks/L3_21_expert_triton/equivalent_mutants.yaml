shift_constant_c7abd1: The padding of `A` meets zeros of `B`, or lies in rows that are not stored.
shift_constant_02e086: The padding of `B` lies past the end of the summed axis, where `A` is loaded as zeros.
