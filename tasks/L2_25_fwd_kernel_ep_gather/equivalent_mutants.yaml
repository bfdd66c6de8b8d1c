capped_grid: The programs stride over the tokens, and a row of at most 16384 needs at most 16 of them on the other axis.
shift_constant_94b31b: With a step of one token, programs repeat one another's tokens and store the same sums there.
