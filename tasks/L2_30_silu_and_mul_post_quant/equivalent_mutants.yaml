shift_boundary_fbaf5a: The group size divides the row, so no offset reaches size_n.
