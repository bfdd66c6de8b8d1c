shift_constant_53169a: Padding keys get a score of -inf, and padding channels of a key meet zeros in the query.
shift_boundary_4bf667: It changes the offset of the first lane past `rotary_dim`, which both loads of the table mask.
swap_operator_fb0a95: The tile covers `rope_dim` exactly, and a key past the split's end is read from slot 0 and has its score replaced by -inf.
