capped_grid: With at most 1024 experts, the grid has at most 4 programs.
shift_boundary_3a36df: The index is 2 more than a multiple of 3, so it never equals the bound.
shift_boundary_ca9765: The index is 2 more than a multiple of 3, so it never equals the bound.
