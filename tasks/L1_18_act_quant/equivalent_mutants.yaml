shift_boundary_677a1e: The block size divides the row, so no column index reaches N.
