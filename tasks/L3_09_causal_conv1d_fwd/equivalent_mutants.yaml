shift_constant_d07290: The padding lies in channels past `dim`, which are not stored.
shift_constant_fa33a1: The padding lies in channels past `dim`, which are not stored.
shift_constant_557b22: Without prefix caching no block is filled, so the value is never used.
narrow_offset_86fee7: It is a sequence's number, which indexes only the small tables.
