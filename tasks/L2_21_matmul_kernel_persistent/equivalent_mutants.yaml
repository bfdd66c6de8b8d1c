shift_constant_a9b5d8: The padding of `b` along k is multiplied by the zeros that pad `a`.
shift_constant_65654d: The padding of the bias lies in columns that are not stored.
