shift_constant_49ee37: The loads from the row of a skipped slot are masked.
shift_constant_c355c1: The rotary part of a skipped slot enters only its score, which is then set to -inf.
