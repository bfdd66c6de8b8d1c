narrow_offset_53b3b2: By a precondition no tensor spans 2^31 elements.
approximate_function_91ba1a: The exponent is an integer in the normal range, where the approximation is exact.
