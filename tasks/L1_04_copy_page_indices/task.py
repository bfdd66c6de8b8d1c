from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sequences import filled, lengths, offsets


def build(draw: Draw, batch: int, longest: int, shortest: int = 1, spare: int = 0) -> Inputs:
    return {
        "block_table": draw.integers(batch, longest + spare, high=1 << 26),
        "cu_num_blocks": offsets(lengths(draw, batch, longest, shortest)),
    }


def oracle(inputs: Inputs) -> Outputs:
    table = inputs["block_table"]
    return {"output": table[filled(inputs["cu_num_blocks"].diff(), table.shape[1])]}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    table, starts = inputs["block_table"], inputs["cu_num_blocks"]
    output = table.new_empty(int(starts[-1]))
    kernels._copy_page_indices_kernel[(len(table),)](output, table, table.stride(0), starts, BLOCK_SIZE=1024)
    return {"output": output}
