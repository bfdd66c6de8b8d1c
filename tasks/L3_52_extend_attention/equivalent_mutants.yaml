shift_constant_bfebaf: With pages of one token, the paged branch computes the same addresses.
