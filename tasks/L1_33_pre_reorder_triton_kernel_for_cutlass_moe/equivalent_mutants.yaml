capped_grid: The programs stride over the tokens, and a row of at most 16384 needs at most 32 of them on the other axis.
narrow_offset_1e1403: It makes offsets into the input and the tables of choices, which are no larger than `gateup_input`.
