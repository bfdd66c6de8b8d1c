"""Facts about the real torch_npu: its constants, and which names it has."""

from __future__ import annotations

import enum

# A dtype of torch_npu is a plain integer: ACL's number for it, plus this.
_DTYPE_OFFSET = 256
_ACL_DTYPES = {
    "float32": 0,
    "float16": 1,
    "int8": 2,
    "int32": 3,
    "uint8": 4,
    "int16": 6,
    "uint16": 7,
    "uint32": 8,
    "int64": 9,
    "uint64": 10,
    "float64": 11,
    "bool": 12,
    "string": 13,
    "complex64": 16,
    "complex128": 17,
    "bfloat16": 27,
    "int4": 29,
    "uint1": 30,
    "complex32": 33,
    "hifloat8": 34,
    "float8_e5m2": 35,
    "float8_e4m3fn": 36,
    "float8_e8m0fnu": 37,
    "float6_e3m2": 38,
    "float6_e2m3": 39,
    "float4_e2m1fn_x2": 40,
    "float4_e1m2fn_x2": 41,
}
DTYPES = {name: number + _DTYPE_OFFSET for name, number in _ACL_DTYPES.items()}

_SOC_VERSIONS = {
    "Ascend910B1": 220,
    "Ascend910B2": 221,
    "Ascend910B2C": 222,
    "Ascend910B3": 223,
    "Ascend910B4": 224,
    "Ascend910B4-1": 225,
    "Ascend910_9391": 250,
    "Ascend910_9392": 251,
    "Ascend910_9381": 252,
    "Ascend910_9382": 253,
    "Ascend910_9372": 254,
    "Ascend910_9362": 255,
    "Ascend910_9363": 256,
}
_ANY_950 = 260
_UNKNOWN_SOC = -1


def soc_version(chip: str) -> int:
    return _ANY_950 if chip.startswith("Ascend950") else _SOC_VERSIONS.get(chip, _UNKNOWN_SOC)


class Format(enum.IntEnum):
    """How a card stores a tensor."""

    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NC1HWC0_C04 = 12
    HWCN = 16
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33
    NC = 35
    NCL = 47


_OPERATORS_WITHOUT_PREFIX = """attention_worker_scheduler attention_worker_scheduler_
batch_norm_gather_stats_update batch_norm_reduce copy_memory_ crop_and_resize decode_jpeg
dropout_with_byte_mask empty_with_format empty_with_swapped_memory fast_gelu ffn_worker_scheduler
ffn_worker_scheduler_ get_npu_format get_storage_size image_normalize image_normalize_ img_to_tensor
matmul_checksum one_ reverse scatter_update scatter_update_"""


def is_operator(name: str) -> bool:
    """Whether `torch_npu.<name>` is native code that works on tensors."""
    return name.lstrip("_").startswith("npu_") or name in _OPERATORS_WITHOUT_PREFIX.split()


_IN_TORCH_NPU = """HiFloat8Tensor ParallelStore asd atb distributed dynamo erase_stream jit multiprocessing
onnx op_plugin optim profiler testing version"""
_IN_NPU = """BFloat16Storage BoolStorage ByteStorage CharStorage CubeMathType DoubleStorage ExternalStream
FloatStorage HalfStorage IntStorage LongStorage MemPool NPUPluggableAllocator NpuGraphOpHandler ShortStorage
SyncLaunchStream aclnn are_compatible_impl_enabled autocast_utils backends caching_allocator_alloc
caching_allocator_delete can_device_access_peer change_current_allocator check_uce_in_memory
clear_npu_overflow_flag current_blas_handle deterministic disable_deterministic_with_backward
empty_virt_addr_cache enable_deterministic_with_backward enable_flash_sdp enable_math_sdp
enable_mem_efficient_sdp finalize_dump flash_sdp_enabled get_allocator_backend get_autocast_dtype
get_mm_bmm_format_nd get_npu_overflow_flag get_per_process_memory_fraction get_stream_limit
get_sync_debug_mode graph_task_group_begin graph_task_group_end graph_task_update_begin graph_task_update_end
host_memory_stats host_memory_stats_as_nested_dict init_dump is_autocast_enabled math_sdp_enabled
mem_efficient_sdp_enabled memory_snapshot memory_stats_as_nested_dict memory_summary mstx npu_config
npugraph_ex npurt obfuscation_calculate obfuscation_finalize obfuscation_initialize preferred_linalg_library
register_npu_graph_handler reset_accumulated_host_memory_stats reset_peak_host_memory_stats reset_stream_limit
restart_device sdp_kernel seed seed_all set_aoe set_autocast_dtype set_autocast_enabled
set_deterministic_level set_device_limit set_dump set_mm_bmm_format_nd set_op_timeout_ms set_stream_limit
set_sync_debug_mode stop_device stress_detect super_kernel_scope_begin super_kernel_scope_end
use_compatible_impl use_mem_pool utilization"""
# By module, the public names that are real and that we may lack.
REAL = {"torch_npu": frozenset(_IN_TORCH_NPU.split()), "torch_npu.npu": frozenset(_IN_NPU.split())}
