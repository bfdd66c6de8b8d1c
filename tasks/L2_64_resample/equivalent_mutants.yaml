narrow_offset_caa5ee: A request slot is far below 2^31, and a row of the draft logits is widened to 64 bits again.
narrow_offset_884d6a: A request slot is far below 2^31, and here it only indexes vectors.
narrow_offset_0d888e: The target logits span fewer than 2^31 elements.
shift_constant_531b9a: It is the value for a negative request slot, and none is negative.
narrow_intermediate_04c0a3: The rounded term is multiplied by u^6 with u below 0.25, which moves the series by at most a relative 2^-23, and a winner that hangs on 2^-22 is not compared.
