shift_constant_c539e3: The lanes that load no block number are replaced by a workspace offset or by -1.
shift_constant_1a5fc0: Only a decode token takes the fill value, and its result comes from the block table instead.
