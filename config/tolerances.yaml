# An element passes when |actual - expected| <= atol + rtol * |expected|, where
#   rtol = max(base, rtol_eps * eps)
#   atol = max(base * RMS of the row, row_eps * eps * largest magnitude in the row)
# and eps is that of the output's dtype or of upstream's narrowest intermediate, whichever is coarser.
# Both terms follow the expected values, so zeros never pass, however small those are.
schema_version: 1
base: 1.0e-3
classes:
  exact:
    about: every element equals the expected one
    exact: true
  elementwise:
    about: a few roundings, and no cancellation between rounded values
    rtol_eps: 2
  reduction:
    about: a sum or difference of rounded terms
    rtol_eps: 2
    row_eps: 1
  dot:
    about: a matrix product whose operands are themselves rounded results
    rtol_eps: 2
    row_eps: 2
  chained:
    about: several such products in a row, or a recurrence that rounds its state
    rtol_eps: 2
    row_eps: 4
  quantised:
    about: codes are equal, but for a small share that are one step off
    off_by_one_share: 0.02
