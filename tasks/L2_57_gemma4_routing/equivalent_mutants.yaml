shift_constant_9260c0: It fills only the lanes past topk, which are not summed or stored.
narrow_offset_a31787: An expert's index is below 256.
