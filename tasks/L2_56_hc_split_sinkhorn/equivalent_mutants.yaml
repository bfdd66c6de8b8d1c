shift_constant_da24eb: It fills only the lanes past the last stream, which are not summed or stored.
