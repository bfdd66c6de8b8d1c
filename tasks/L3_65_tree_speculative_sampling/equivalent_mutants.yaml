narrow_offset_fa4faa: The probabilities have fewer than 2^31 elements.
shift_boundary_77f955: A uniform number equals its bound only if both are 0, and then the draft has no probability and is rejected anyway.
shift_boundary_997323: It only lets the search enter a block whose total equals `u`, where the strict test on each running sum still decides.
