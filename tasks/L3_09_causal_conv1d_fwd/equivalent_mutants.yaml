shift_constant_d07290: The padding lies in channels past `dim`, which are not stored.
shift_constant_fa33a1: The padding lies in channels past `dim`, which are not stored.
