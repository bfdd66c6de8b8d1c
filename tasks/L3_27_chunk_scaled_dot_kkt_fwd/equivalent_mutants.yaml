shift_boundary_27d559: The extra row is never stored, and the extra column lies above the diagonal of every stored row.
