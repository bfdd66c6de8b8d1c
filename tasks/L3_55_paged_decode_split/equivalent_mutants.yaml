shift_constant_6c5a48: Padding keys get a weight of zero. Padding channels meet zeros in the query, and are not stored.
