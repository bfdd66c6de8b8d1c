shift_constant_f67a4a: The first split in use multiplies the starting sum by zero. Without any, `lse` is still -inf and `o` is unspecified.
