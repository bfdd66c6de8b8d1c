shift_constant_81fe94: The padding of the codes lies in rows and columns that are not stored.
