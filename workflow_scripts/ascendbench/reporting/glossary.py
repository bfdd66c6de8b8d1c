"""The words that a page explains at its foot."""

TERMS = {
    "roofline": (
        "The least time that the chip needs for a case: its bytes at the memory's peak, its arithmetic at "
        "the cores' peak, or one launch, whichever is longest."
    ),
    "efficiency": (
        "The roofline divided by the time that a card took. 1 means that the port is at the roofline."
    ),
    "predicted efficiency": (
        "The same ratio, with a time from the cost model. It is no measurement, and enters no score or rank."
    ),
    "known error": (
        "The factor by which the model missed published times of real cards, for kernels of this family: "
        "the median, and the worst."
    ),
    "capped geomean": (
        "The geometric mean of all tasks' efficiencies, each held between 0.01 and 5. A task that is missing "
        "or failed counts 0.01."
    ),
    "fast@p": "The share of all tasks whose efficiency is at least p.",
    "pass@k": "The chance that at least one of k samples passes, averaged over all tasks.",
    "inconclusive": "A fault or a limit of the grader stopped the grade. It says nothing against the port.",
    "UB": "The unified buffer: the memory on a vector core that must hold all of a program's tiles at once.",
    "L1": "The buffer on a cube core that holds the tiles of a matrix product.",
    "L0A": "The cube's buffer for the left operand.",
    "L0B": "The cube's buffer for the right operand.",
    "L0C": "The cube's buffer for the result.",
    "scalar": "The unit that computes addresses, runs loops, and takes a tile element by element if it must.",
    "vector": "The unit that computes on whole tiles in the UB.",
    "cube": "The unit that multiplies matrices.",
    "mte1": "The pipe that moves tiles from L1 to L0A and L0B.",
    "mte2": "The pipe that loads from global memory.",
    "mte3": "The pipe that stores from the UB to global memory.",
    "fixpipe": "The pipe that stores the cube's results.",
    "hand-offs": "Tiles and messages that pass between a cube core and its vector cores.",
    "bandwidth": "The rate of the memory, or of its L2 cache, which all cores share.",
    "contention": "Many cores read one address, and the L2 cache serves them in turn.",
    "programs": "Starting the programs, which happens one after another.",
    "launch": "The fixed time of a launch.",
    "host": "Copies, casts and fills that the host code asks for.",
}
