shift_constant_c539e3: The lanes that load no block number are replaced by a workspace offset or by -1.
