drop_mask_c5453b: The next store writes -1 over exactly the lanes that the mask left out.
