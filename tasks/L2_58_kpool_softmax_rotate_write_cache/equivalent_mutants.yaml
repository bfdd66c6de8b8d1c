shift_boundary_1db946: The tile has exactly 128 lanes, so no offset equals the head size.
shift_constant_437713: It is the value of a row that is masked off, and nothing of such a row is stored.
approximate_function_ddfc37: The approximation lies between the same two integers as the logarithm, which is at least 0.01 from both, so it rounds up to the same one.
