shift_constant_4eb544: It fills only the columns past the row's end, which the store masks out.
