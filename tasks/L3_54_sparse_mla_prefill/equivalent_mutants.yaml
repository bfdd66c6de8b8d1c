shift_constant_49ee37: The loads from the row of a skipped slot are masked.
shift_constant_c355c1: The rotary part of a skipped slot enters only its score, which is then set to -inf.
narrow_intermediate_292546: The second product rounds the probabilities to bfloat16 anyway, so only their sum moves, by at most a relative 2^-8, a quarter of the tolerance.
shift_constant_ea6884: It fills the queries of heads past the last, whose results are never stored.
