shift_constant_81fe94: The padding of the codes lies in rows and columns that are not stored.
shift_boundary_85b56d: A program's first row is below k, so its group is always below the number of groups.
