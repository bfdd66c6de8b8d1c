shift_constant_31dd09: It is the block of a negative position, whose values and scores are masked off.
narrow_intermediate_91daaf: The value is a power of two in the normal range, which bfloat16 holds exactly.
drop_mask_3a8596: The other lanes read the row's first sine, and only the rotary pairs of the result are stored.
shift_boundary_1e056e: It also writes the eighth exponent, which the same program's next store sets to 0.
