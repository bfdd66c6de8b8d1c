shift_boundary_79fd4a: With two choices the offset is odd and the bound is even, so they are never equal.
