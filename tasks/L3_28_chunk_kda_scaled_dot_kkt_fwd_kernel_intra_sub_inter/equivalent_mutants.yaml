shift_constant_b5cb65: The padding only scales channels beyond K, whose queries and keys are loaded as zeros.
