"""The columns of the profilers' files, under one name each whatever the tool and version."""

from __future__ import annotations

from typing import Literal

from ascendbench.common.tables import Table, number, text

Kind = Literal["op_summary", "kernel_details", "op_statistic", "msprof_op", "msprof_op_metrics"]

# A pipe is named <core>_<unit>: aic is the cube core and aiv the vector core.
CORES = ("aic", "aiv")
PIPES = (
    *("aic_cube", "aic_scalar", "aic_mte1", "aic_mte2", "aic_mte3", "aic_fixpipe"),
    *("aiv_vec", "aiv_scalar", "aiv_mte2", "aiv_mte3"),
)
# The ArithmeticUtilization group of `msprof` gives these pipes only by data type.
PIPE_PARTS = {
    "aic_cube": ["aic_mac_fp16_ratio", "aic_mac_int8_ratio"],
    "aiv_vec": [f"aiv_vec_{dtype}_ratio" for dtype in ("fp32", "fp16", "int32", "int16")],
}

COLUMNS = {
    "name": text("Op Name", "Name"),
    "op_type": text("OP Type", "Type"),
    "core_type": text("Task Type", "Accelerator Core", "Core Type"),
    "start_us": number("Task Start Time(us)", "Start Time(us)"),
    "duration_us": number("Task Duration(us)", "Duration(us)"),
    "device": text("Device_id"),
    "blocks": number("Block Num", "Block Dim"),
    "input_shapes": text("Input Shapes"),
    "aic_time_us": number("aicore_time(us)", "aic_time(us)"),
    "aiv_time_us": number("aiv_time(us)"),
    **{pipe: number(f"{pipe}_ratio") for pipe in PIPES},
    "aic_cube": number("aic_mac_ratio", "aic_cube_ratio"),
    **{part: number(part) for parts in PIPE_PARTS.values() for part in parts},
    **{f"{pipe}_us": number(f"{pipe}_time(us)") for pipe in PIPES},
    "aic_l2_hit_percent": number("aic_total_hit_rate(%)"),
    "aiv_l2_hit_percent": number("aiv_total_hit_rate(%)"),
    "aiv_conflict": number("aiv_vec_total_cflt_ratio"),
    # op_statistic
    "count": number("Count"),
    "total_us": number("Total Time(us)"),
    "min_us": number("Min Time(us)"),
    "mean_us": number("Avg Time(us)"),
    "max_us": number("Max Time(us)"),
    # msprof op
    "pid": text("Pid"),
    "clock_mhz": number("Current Freq"),
    "rated_mhz": number("Rated Freq"),
    "block": number("block_id"),
    "sub_block": text("sub_block_id"),
    "read_kb": number("read_main_memory_datas(KB)"),
    "write_kb": number("write_main_memory_datas(KB)"),
}
# The columns that a table must have, to list launches or to total them.
OF_LAUNCHES = ("name", "duration_us")
OF_TOTALS = ("op_type", "count", "total_us", "mean_us")


def kind_of(table: Table) -> Kind | None:
    """The kind of file, by its columns, since people rename files."""
    held = table.headings.keys()
    if set(OF_LAUNCHES) <= held:
        if held & {"pid", "clock_mhz"}:
            return "msprof_op"
        return "kernel_details" if table.headings["name"] == "Name" else "op_summary"
    if set(OF_TOTALS) <= held:
        return "op_statistic"
    return "msprof_op_metrics" if "sub_block" in held else None
