shift_constant_343be1: Groups of 128 divide the 512 codes, so the load masks no lane and its fill value is never used.
