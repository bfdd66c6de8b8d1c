# What each release of triton-ascend has. A release keeps all that the one before it has, unless it says otherwise.
# Only 3.2.0 was run. The others were read from the source that `read_from` names, which is close to the
# published wheel but is not that wheel. Each `source` is a file of it. docs/releases.md says how this is used.
schema_version: 1

releases:
  "3.2.0":
    read_from: the pinned wheel
    triton: "3.2"
    # Files in an installation's `triton` package, by which it is recognised.
    layout: [backends/ascend/compiler.py, triton_patch/language/semantic.py]
    names:
      source: triton/testing.py, which puts the extensions on `tl`
    language:
      source: triton/triton_patch/language/core.py
      takes_fp8: false
      takes_tf32: false
      takes_allow_tf32: false
      sorts_natively: true
    options:
      source: triton/backends/ascend/compiler.py, NPUOptions
      defaults: {
        debug: false, sanitize_overflow: true, llvm_version: 15, kernel_name: triton_, cluster_dims: [1, 1, 1],
        num_warps: 4, num_ctas: 1, num_stages: 1, warp_size: 32, num_buffers_warp_spec: 0, num_consumer_groups: 0,
        reg_dec_producer: 0, reg_inc_consumer: 0, compile_on_910_95: false, enable_linearize: false,
        enable_warp_specialization: false, enable_nd2nz_on_vector: false, enable_persistent: false,
        optimize_epilogue: false, enable_fp_fusion: true, allow_fp8e4nv: false,
        allowed_dot_input_precisions: [ieee, hf32], max_num_imprecise_acc_default: null, extern_libs: null,
        multibuffer: true, enable_auto_bind_sub_block: true, enable_select_analysis: false,
        enable_hivm_auto_cv_balance: null, sync_solver: null, unit_flag: null, inject_barrier_all: null,
        inject_block_all: null, limit_auto_multi_buffer_only_for_local_buffer: null,
        limit_auto_multi_buffer_of_local_buffer: null, set_workspace_multibuffer: null, tile_mix_vector_loop: null,
        tile_mix_cube_loop: null, disable_auto_inject_block_sync: null, stream: null, parallel_mode: simd,
        force_simt_only: false, force_simt_template: false, compile_mode: simd}
      on_a5: {multibuffer: false, enable_auto_bind_sub_block: false, enable_select_analysis: true}
    grid:
      source: triton/runtime/jit.py, and triton/backends/ascend/utils.py
      # Onto the cores, so that it may have over 65,535 programs. TRITON_ALL_BLOCKS_PARALLEL asks or declines.
      folded: on request
    num_stages:
      source: triton/backends/ascend/compiler.py, which never reads it
      sets_multibuffer: false
    autotune:
      source: triton/runtime/autotiling_tuner.py
      needs_import: false
      # How the axes of generated tiles are named: not at all, by a `key` that is a dict, or by the hint `axes`.
      axes_named_by: position
      hints: [enable_ascend_autotune]
      tiles_dots: false
    faults:
      # The rules are in ascend/miscompiles.py, each with its report.
      source: users' reports, and the pinned compiler's IR
      known: [
        reload, tickets, skipped_axis, carried_window, range_start, atomic_mask, negative_block_offset, one_lane_mask]

  "3.2.1":
    read_from: github.com/Youngscc/triton-ascend, commit e1cf85d62
    layout: [backends/ascend/runtime/autotuner.py, language/extra/cann/__init__.py, tools/get_ascend_devices.py]
    names:
      source: python/triton/language/__init__.py, and third_party/ascend/language/cann
      # Under `triton.language`, each with the form that works on every release. See ascend/portability.py.
      removed: {
        compile_hint: extension, extract_slice: extension, get_element: extension, insert_slice: extension,
        multibuffer: extension, parallel: extension, sync_block_all: extension, sync_block_set: extension,
        sync_block_wait: extension, cast(overflow_mode=): extension, extra.ascend: libdevice,
        math.atan: libdevice, math.atan2: libdevice, math.div_rz: libdevice, math.flip: libdevice,
        math.fmod: libdevice, math.ilogb: libdevice, math.isinf: libdevice, math.isnan: libdevice,
        math.ldexp: libdevice, math.log1p: libdevice, math.pow: libdevice, math.reciprocal: libdevice,
        math.relu: libdevice, math.round: libdevice, math.tan: libdevice, math.trunc: libdevice,
        math.finitef: Compare with infinity instead, math.isfinited: Compare with infinity instead,
        math.rint: "Round with tl.floor, or take rint from the libdevice of each release",
        tanh: Write tl.math.tanh, index_select: Load the rows with tl.load}
      # These it has, but the pinned tools cannot express them. index_put and gather_out_to_ub take new arguments.
      unemulated:
        extension: [
          builtin, is_builtin, copy, copy_from_ub_to_l1, custom, custom_semantic, register_custom_op, debug_barrier,
          fixpipe, FixpipeDMAMode, FixpipeDualDstMode, FixpipePreQuantMode, FixpipePreReluMode, int64, CORE, MODE,
          PIPE, IteratorType, SYNC_IN_VF, ascend_address_space, scope, sub_vec_id, sub_vec_num, index_put,
          gather_out_to_ub, scatter_ub_to_out, affine_expr, affine_constant_expr, affine_dim_expr,
          affine_symbol_expr, affine_binary_op_expr, affine_map, AffineExpr, AffineConstantExpr, AffineDimExpr,
          AffineSymbolExpr, AffineBinaryOpExpr, AffineMap]
        libdevice: [div_rz, float_as_int, fmod]
        kernels: [gather_2d_simd]
    language:
      source: python/triton/language/core.py, and standard.py
      takes_fp8: true
      takes_tf32: true
      sorts_natively: false
    options:
      source: third_party/ascend/backend/compiler.py, NPUOptions
      removed: [enable_linearize]
      defaults: {
        num_warps: 32, max_num_imprecise_acc_default: 0, enable_select_analysis: true, arch: "",
        auto_blockify_size: 1, optimize_dynamic_offset: false, enable_mask_fallback_conversion: false,
        auto_tile_and_bind_subblock: true, vf_merge_level: 1, deprecated_fp8_dtypes: [],
        supported_fp8_dtypes: [fp8e5, fp8e4b15, fp8e4nv, fp8e4b8, fp8e5b16], default_dot_input_precision: ieee,
        bisheng_options: null, enable_ubuf_saving: null, disable_tightly_coupled_buffer_reuse: false,
        enable_cce_vf_auto_sync: null, enable_cce_vf_remove_membar: null, enable_drop_unit_dims: null,
        enable_flatten: null, enable_auto_vectorize_v2: null, auto_vectorize_v2_max_fused_ops_num: null,
        prevec_max_fused_ops_num: null, disable_size_align_for_cast: null, enable_mixed_cv: null,
        enable_vf_fusion: false, add_auto_scheduling: false, hfusion_enable_multiple_consumer_fusion: false,
        enable_sync_block_lock: false, shared_mem_dynamic_size: null, enable_bishengir_simt_optimization: 0,
        mix_mode: "", simt_stack_limit: null, enable_simt_reorder_instruction: false, disable_fma: false}
      on_a5: {enable_auto_bind_sub_block: true}
    autotune:
      source: third_party/ascend/backend/runtime/autotuner.py
      needs_import: true
      axes_named_by: key
      hints: [split_params, tiling_params, low_dim_axes, reduction_axes, auto_gen_config]
      # From python/triton/runtime/autotuner.py. 3.2.0's `triton.Config` takes launch options too.
      config_keywords: [
        kwargs, num_warps, num_stages, num_ctas, num_buffers_warp_spec, num_consumer_groups, reg_dec_producer,
        reg_inc_consumer, maxnreg, pre_hook]
    faults:
      source: the history of that commit, which holds the fix 27ec47083
      fixed: [range_start]

  "3.2.2":
    read_from: github.com/Youngscc/triton-ascend, commit b79d137
    layout: [backends/ascend/runtime/ubtuner.py, language/extra/cann/__init__.py, tools/get_ascend_devices.py]
    names:
      source: third_party/ascend/language/cann, and backend/runtime/__init__.py
      # Its libdevice has nearly every name that Triton's generic one lists.
      whole_libdevice: true
      unemulated:
        extension: [EVENT_ID, SYNC_HINT, SyncEventSlot]
        runtime: [get_max_configs, max_autotune]
    language:
      source: python/triton/language/core.py, dot
      takes_allow_tf32: true
    options:
      source: third_party/ascend/backend/compiler.py, NPUOptions
      removed: [add_auto_scheduling]
      defaults: {
        num_stages: 2, compile_mode: unstructured_in_simt, enable_vf_fusion: null, storage_align: null,
        ops_reorder: null, code_motion: null, vf_fusion_mode: null, enable_preload: null,
        limit_auto_multi_buffer_buffer: null, enable_dynamic_cv_pipeline: false,
        has_auto_blockify_blacklist_op: null, intra_cache_num: null, inter_cache_num: null, load_cache_num: null,
        enable_costmodel_backend: false, superblock_factor: 0}
      on_a5: {multibuffer: true}
    grid:
      source: third_party/ascend/backend/utils.py
      folded: by default
      # A kernel whose TTIR holds one of these is not folded.
      unfolded_by:
        tt.atomic_: an atomic
        tt.elementwise_inline_asm: inline assembly
        isVolatile = true: a volatile load
        cacheModifier =: a cache modifier
    num_stages:
      source: third_party/ascend/backend/compiler.py, where 1 turns multi-buffering off
      sets_multibuffer: true
    autotune:
      source: third_party/ascend/backend/runtime/autotuner.py
      axes_named_by: hint
      # Any other hint is an error, unless it lists values for a constexpr or for one of `varied`.
      hints: [axes, kernel_type, tunable_parameter, vv_parser_v2_mode]
      varied: [
        num_stages, unit_flag, limit_auto_multi_buffer_only_for_local_buffer, limit_auto_multi_buffer_of_local_buffer,
        set_workspace_multibuffer, enable_hivm_auto_cv_balance, tile_mix_vector_loop, tile_mix_cube_loop,
        enable_ubuf_saving]
      removed: [enable_ascend_autotune]
      tiles_dots: true
    faults:
      source: users' reports
      known: [skipped_axis]

  "3.6":
    read_from: github.com/Youngscc/triton-ascend, commit 22da14df3, with third_party/ascend/patch applied
    triton: "3.6"
    layout: [backends/ascend/runtime/autotuner.py, language/extra/cann/__init__.py, knobs.py]
    names:
      source: python/triton/language, and third_party/ascend/language/cann
      removed: {
        load(care_padding=): "Leave it out, and give the load `other=`",
        _experimental_descriptor_load: Use a block pointer, _experimental_descriptor_store: Use a block pointer}
      removed_modules: {triton.tools.get_ascend_devices: Ask torch.npu.get_device_name() for the chip}
      unemulated:
        extension: [conv1d, dot]
        libdevice: [
          brevll, clzll, fast_exp2f, fast_tanhf, float2half_rn, half2float, llabs, max, min, mul64hi, nan, popcll,
          powif, uhadd, umul24, umul64hi, urhadd, usad]
    options:
      source: >-
        third_party/ascend/backend/compiler.py, and the same file in the later fork
        github.com/KC-CAP/triton-ascend-3.2.2, commit 42f80a14
      removed: [num_buffers_warp_spec, num_consumer_groups, reg_dec_producer, reg_inc_consumer]
      defaults: {
        ir_override: null, add_auto_scheduling: false, enable_auto_blockify: null, launch_cooperative_grid: false,
        backend_name: cann, instrumentation_mode: "", enable_cube_block_merge: false, enable_ub_refine_opt: false,
        enable_buffer_insert_optimization: true, enable_cross_if_fusion: false, plan_memory_strategy: null,
        use_bytecode: true, enable_linearize: false, enable_graph_optimize: true, buf_slot_num_of_veccore: null,
        buf_slot_num_of_crosscore: null, buf_slot_num_of_gm: null, grid_num_tiles: null}
      # The fork accepts these, and does nothing with them.
      ignored: [enable_linearize, enable_select_analysis, enable_nd2nz_on_vector]
    autotune:
      source: python/triton/runtime/autotuner.py, and third_party/ascend/backend/runtime/autotuner.py
      config_keywords: [ir_override]
    grid:
      source: the fork's third_party/ascend/backend/compiler.py, which no longer reads the variable
      folded: always
    faults:
      source: users' reports
      known: [boolean_comparison]
