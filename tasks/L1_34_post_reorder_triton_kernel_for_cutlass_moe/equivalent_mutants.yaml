capped_grid: The programs stride over the tokens, and a row of at most 16384 needs at most 32 of them on the other axis.
narrow_offset_d667b7: It makes offsets into the output and the tables of choices, which have fewer than 2^31 elements.
