shift_constant_e9453e: "Padding keys get a score of -inf, and padding channels of a key meet zeros in the query."
