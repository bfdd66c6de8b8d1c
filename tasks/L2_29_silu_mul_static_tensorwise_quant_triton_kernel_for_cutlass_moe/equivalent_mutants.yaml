shift_constant_0e6a44: With a step of one block, programs repeat one another's blocks and store the same codes there.
capped_grid: The programs stride over the elements, so any number of them does all the work.
