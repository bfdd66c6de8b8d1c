shift_constant_53169a: Padding keys get a score of -inf, and padding channels of a key meet zeros in the query.
