shift_boundary_677a1e: The block size divides the row, so no column index reaches N.
shift_constant_b3be08: The scale keeps every quotient within a rounding error of the range, and all from -449 to -448 get the code of -448.
