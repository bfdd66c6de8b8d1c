shift_constant_c6acec: It fills values past V, which reach only rows of the state and the output that are never stored.
