swap_operator_6f9e99: It also fills the columns past an adapter's rank, which are unspecified.
shift_boundary_f3b669: >-
  The extra lane takes its row from a masked load with no fill value. The audit fills that with zero, so it reads row 0 of `x`
  into a row of the tile that is not stored. No input changes this, but on a device that leaves another value there, it may read outside `x`.
shift_constant_2c4221: The padding of the weights meets zeros of `x`, or lies in columns that are not stored.
