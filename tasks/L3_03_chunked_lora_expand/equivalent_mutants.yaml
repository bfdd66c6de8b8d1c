shift_boundary_f52048: >-
  The extra lane takes its row from a masked load with no fill value. The audit fills that with zero, so it reads row 0 of `x`
  into a row of the tile that is not stored. No input changes this, but on a device that leaves another value there, it may read outside `x`.
shift_constant_a7c556: The fill value reaches only lanes that the store masks off.
