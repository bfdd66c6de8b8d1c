shift_constant_137aff: The fill only has to lose the minimum to every expert's number, and N + 2 does so too.
shift_constant_a34080: It is the divisor only in lanes where the quotient is discarded for `z`.
