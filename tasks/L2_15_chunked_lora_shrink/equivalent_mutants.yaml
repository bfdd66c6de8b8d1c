swap_operator_6f9e99: It also fills the columns past an adapter's rank, which are unspecified.
shift_boundary_f3b669: The extra row of `x` reaches only a row of the tile that is not stored.
