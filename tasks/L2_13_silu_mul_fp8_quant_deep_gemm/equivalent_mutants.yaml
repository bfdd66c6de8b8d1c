shift_constant_ffe858: The mask compares a range with its own length, so no lane takes the fill value.
