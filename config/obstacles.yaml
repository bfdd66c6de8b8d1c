# Written by `snakemake survival`, as results/obstacles.yaml. Contracts and scores quote it.
schema_version: 1
soc: Ascend910B2
release: 3.2.0
tasks:
  L1_01_bias:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0251
  L1_02_compute_slot_mappings:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00237
  L1_03_convert_req_index_to_global_index:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00196
  L1_04_copy_page_indices:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0865
  L1_05_gather_block_tables:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.242
  L1_06_reshape_and_cache_kernel_flash:
    task_version: 2
    obstacles:
    - '**front end**, in 11 of 26 cases: kernel.py:168: case fp8_scaled: reshape_and_cache_kernel_flash does not
      compile: ValueError: unexpected type fp8. The expression is `key_cache_ptr`. The chip has no fp8: pass the
      tensor as `.view(torch.int8)` and work on its bits.'
  L1_07_dequantize_k_cache_fast:
    task_version: 2
    obstacles:
    - '**front end**, in 16 of 16 cases: kernel.py:82: case deepseek_page: _dequantize_k_cache_fast_kernel does
      not compile: ValueError: unexpected type fp8. The expression is `input_nope_q_ptr`. The chip has no fp8: pass
      the tensor as `.view(torch.int8)` and work on its bits.'
  L1_08_dequantize_k_cache_paged:
    task_version: 2
    obstacles:
    - '**front end**, in 16 of 16 cases: kernel.py:106: case deepseek_pages: _dequantize_k_cache_paged_kernel does
      not compile: ValueError: unexpected type fp8. The expression is `input_nope_q_ptr`. The chip has no fp8: pass
      the tensor as `.view(torch.int8)` and work on its bits.'
  L1_09_quantize_k_cache_fast:
    task_version: 2
    obstacles:
    - '**front end**, in 18 of 18 cases: kernel.py:108: case deepseek_page: _quantize_k_cache_fast_kernel does not
      compile: ValueError: unexpected type fp8. The expression is `output_nope_q_ptr`. The chip has no fp8: pass
      the tensor as `.view(torch.int8)` and work on its bits.'
  L1_10_per_token_group_quant_int8:
    task_version: 2
    obstacles:
    - '**grid**, in 2 of 16 cases: case deepseek_v3_prefill: _per_token_group_quant_int8 is launched on the grid
      (229376, 1, 1): 229,376 programs, where a device takes 65,535 in all. Launch num_vectorcore programs, and
      loop over the work inside the kernel.'
  L1_11_awq_dequantize:
    task_version: 2
    obstacles:
    - '**overflow**, in 18 of 18 cases: kernel.py:60: case qwen_kv_projection: awq_dequantize_kernel needs 225,280
      bytes of UB (1,802,240 bits), but Ascend910B2 has 196,608. The largest buffers are 40960xi32 (163,840 bytes,
      kernel.py:60), 32x1x32x2x2x2xf16 (131,072 bytes, kernel.py:109), 20480xi32 (81,920 bytes, kernel.py:59), 10240xi32
      (40,960 bytes, kernel.py:58). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_SIZE_X=16
      (the largest power of two), or with BLOCK_SIZE_Y=16 (the largest power of two).'
  L1_12_rms_norm:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.127
  L1_13_fused_softcap:
    task_version: 2
    obstacles:
    - '**front end**, in 17 of 17 cases: kernel.py:47: case gemma2_decode: fused_softcap_kernel does not compile:
      AttributeError: ''NoneType'' object has no attribute ''type''. The expression is `libdevice.tanh(x)`. triton.language.extra.libdevice
      is empty on Ascend, and gives None. Use tl.math, or Ascend''s own libdevice. Use `libdevice`, after `try:
      from triton.language.extra.cann import libdevice` and `except ImportError: from triton.language.extra.ascend
      import libdevice`.'
  L1_14_merge_attn_states:
    task_version: 2
    obstacles:
    - '**grid**, in 3 of 16 cases: case deepseek_v3_chunked_prefill: merge_attn_states_kernel is launched on the
      grid (4096, 128, 1): 524,288 programs, where a device takes 65,535 in all. Launch num_vectorcore programs,
      and loop over the work inside the kernel.'
  L1_15_merge_state:
    task_version: 2
    obstacles:
    - '**grid**, in 2 of 14 cases: case deepseek_v3_chunked_prefix: merge_state_kernel is launched on the grid (4096,
      128, 1): 524,288 programs, where a device takes 65,535 in all. Launch num_vectorcore programs, and loop over
      the work inside the kernel.'
  L1_16_apply_grammar_bitmask:
    task_version: 2
    obstacles:
    - '**compiler**, in 8 of 14 cases: kernel.py:118: case llama_vocab: the Ascend compiler drops this store''s
      mask: each program reads the whole tile, merges its lanes in, and writes all of it back. That undoes what
      another program stores to logits_ptr[384768] meanwhile. Mask with the tile''s bounds alone, and store tl.where(chosen,
      new, old). If the programs share the tile, use tl.atomic_add with zero in the other lanes.'
  L1_17_prepare_eagle_inputs:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.153
  L1_18_act_quant:
    task_version: 2
    obstacles:
    - '**front end**, in 16 of 16 cases: kernel.py:83: case deepseek_hidden: _act_quant_kernel does not compile:
      ValueError: unexpected type fp8. The expression is `Y_ptr`. The chip has no fp8: pass the tensor as `.view(torch.int8)`
      and work on its bits.'
  L1_19_triton_mrope_forward:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.255
  L1_20_create_flashinfer_kv_indices_triton:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.197
  L1_21_create_flashmla_kv_indices_triton:
    task_version: 2
    obstacles:
    - '**numerics**, in 1 of 19 cases: kernel.py:68: case window_starts: kv_indices: 136 of 4064 elements are wrong;
      worst at [3, 0]: got 1593540, expected 1593539, limit 0. They lie in the first 29 columns. Program 3 stored
      the worst at line 68.'
  L1_22_transform_index_page_table_decode:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00434
  L1_23_compute_src2dst_triton:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0164
  L1_24_compute_seg_indptr_triton:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.275
  L1_25_compute_problem_sizes_w4a8:
    task_version: 2
    obstacles:
    - '**compiler**, in 7 of 10 cases: kernel.py:42: case deepseek_ep8: the Ascend compiler drops this store''s
      mask, so a card rewrites every lane, such as problem_sizes1_ptr[96], but problem_sizes1_ptr has 96 elements
      (program 0). It keeps `i < n` and `i >= n`, joined by &, where i is tl.arange plus a scalar and n is a scalar.
      Choose the values with tl.where.'
  L1_26_state_passing_fwd:
    task_version: 2
    obstacles:
    - '**compiler**, in 9 of 15 cases: kernel.py:105: case nemotron_h_tp8: no autotune configuration of _state_passing_fwd_kernel
      is usable. With {''BLOCK_SIZE'': 64}: _state_passing_fwd_kernel does not compile for Ascend910B2: triton-adapter-opt
      crashes (Segmentation fault). With all else cut away, it still fails on the tl.store here. Write that another
      way.'
  L1_27_chunk_cumsum_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00284
  L1_28_fused_rmsnorm:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.203
  L1_29_fused_gdn_gating:
    task_version: 2
    obstacles:
    - '**grid**, in 1 of 16 cases: case qwen3_next_long_prefill: fused_gdn_gating_kernel is launched on the grid
      (16384, 1, 4): 65,536 programs, where a device takes 65,535 in all. Launch num_vectorcore programs, and loop
      over the work inside the kernel.'
  L1_30_deepep_permute_triton:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.243
  L1_31_deepep_post_reorder_triton:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.192
  L1_32_experts_combine:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.58
  L1_33_pre_reorder_triton_kernel_for_cutlass_moe:
    task_version: 2
    obstacles:
    - '**front end**, in 16 of 16 cases: kernel.py:55: case deepseek_ep4: pre_reorder_triton_kernel_for_cutlass_moe
      does not compile: ValueError: unexpected type fp8. The expression is `gateup_input_ptr`. The chip has no fp8:
      pass the tensor as `.view(torch.int8)` and work on its bits.'
  L1_34_post_reorder_triton_kernel_for_cutlass_moe:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.229
  L1_35_concat_and_cast_mha_k:
    task_version: 2
    obstacles:
    - '**front end**, in 6 of 19 cases: kernel.py:31: case fp8_cache: concat_and_cast_mha_k_kernel does not compile:
      ValueError: unexpected type fp8. The expression is `k_ptr`. The chip has no fp8: pass the tensor as `.view(torch.int8)`
      and work on its bits.'
  L1_36_gemma_qkv_rmsnorm:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0484
  L1_51_set_mla_kv_buffer:
    task_version: 1
    obstacles:
    - '**front end**, in 19 of 19 cases: kernel.py:53: case deepseek: set_mla_kv_buffer_kernel does not compile:
      AttributeError: module ''triton.language.extra'' has no attribute ''cuda''. The expression is `tl.extra.cuda`.
      Use tl.math, or Ascend''s own libdevice. Use `libdevice`, after `try: from triton.language.extra.cann import
      libdevice` and `except ImportError: from triton.language.extra.ascend import libdevice`.'
  L1_52_set_k_and_s:
    task_version: 1
    obstacles:
    - '**front end**, in 23 of 23 cases: kernel.py:34: case decode_with_padding: _set_k_and_s_triton_kernel does
      not compile: ValueError: unexpected type fp8. The expression is `index_k_ptr`. The chip has no fp8: pass the
      tensor as `.view(torch.int8)` and work on its bits.'
  L1_53_quantize_and_insert_k:
    task_version: 1
    obstacles:
    - '**front end**, in 17 of 17 cases: kernel.py:191: case deepseek_v4_window: quantize_and_insert_k_kernel does
      not compile: ValueError: unexpected type fp8. The expression is `x_clamped.to(tl.float8e4nv)`. The chip has
      no fp8: pass the tensor as `.view(torch.int8)` and work on its bits.'
  L1_54_per_token_group_quant_fp8:
    task_version: 1
    obstacles:
    - '**front end**, in 18 of 18 cases: kernel.py:53: case deepseek_hidden: _per_token_group_quant_fp8 does not
      compile: ValueError: unexpected type fp8. The expression is `y_q_ptr`. The chip has no fp8: pass the tensor
      as `.view(torch.int8)` and work on its bits.'
  L1_55_fill_gateup_input:
    task_version: 1
    obstacles:
    - '**front end**, in 12 of 14 cases: kernel.py:36: case deepseek_few_experts: fill_gateup_input_triton_kernel
      does not compile: ValueError: unexpected type fp8. The expression is `input_ptr`. The chip has no fp8: pass
      the tensor as `.view(torch.int8)` and work on its bits.'
  L1_56_chunk_local_cumsum_scalar:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.00183
  L1_57_l2norm_fwd:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.23
  L1_58_fused_qkvzba_split:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.046
  L1_59_dequant_routed_mxfp4:
    task_version: 1
    obstacles:
    - '**overflow**, in 20 of 20 cases: kernel.py:64: case gpt_oss_rows: _dequant_routed_mxfp4_kernel needs 312,320
      bytes of UB (2,498,560 bits), but Ascend910B2 has 196,608. The largest buffers are 73728xbf16 (147,456 bytes,
      kernel.py:64), 256x16x2xbf16 (16,384 bytes, kernel.py:64), 256x16xi32 (16,384 bytes, kernel.py:18), 256x16xi32
      (16,384 bytes, kernel.py:18). Shrink the tiles, and loop over the rest in the kernel. It fits with ROWS=128
      (the largest power of two).'
  L1_60_ranks:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.537
  L2_01_layer_norm_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0238
  L2_02_layer_norm_fwd_1pass:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00403
  L2_03_act_and_mul:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0351
  L2_04_silu_and_mul:
    task_version: 2
    obstacles:
    - '**overflow**, in 2 of 16 cases: kernel.py:58: case qwen_decode: silu_and_mul_kernel needs 458,752 bytes of
      UB (3,670,016 bits), but Ascend910B2 has 196,608. The largest buffers are 32768xbf16 (131,072 bytes, kernel.py:58),
      32768xbf16 (131,072 bytes, kernel.py:58), 32768xf32 (131,072 bytes, kernel.py:57), 32768xbf16 (65,536 bytes,
      kernel.py:49). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_SIZE=16384 (the
      largest power of two).'
  L2_05_gelu_and_mul:
    task_version: 2
    obstacles:
    - '**overflow**, in 3 of 20 cases: kernel.py:58: case grok2_decode: gelu_and_mul_kernel needs 720,896 bytes
      of UB (5,767,168 bits), but Ascend910B2 has 196,608. The largest buffers are 32768xbf16 (131,072 bytes, kernel.py:58),
      32768xbf16 (131,072 bytes, kernel.py:58), 32768xf32 (131,072 bytes, kernel.py:57), 32768xf32 (131,072 bytes,
      kernel.py:57). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_SIZE=8192 (the largest
      power of two).'
  L2_06_topk_log_softmax:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0468
  L2_07_log_softmax:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.139
  L2_08_gumbel_sample:
    task_version: 2
    obstacles:
    - '**front end**, in 22 of 22 cases: kernel.py:50: case llama_vocab: _gumbel_sample_kernel does not compile:
      ValueError: Expected dtype [''int32'', ''uint32''] but got uint64. The expression is `tl.randint(seed, pos)`.
      If this is tl.rand or tl.randint, cast its offsets to int32.'
  L2_09_min_p:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.188
  L2_10_penalties_and_temperature:
    task_version: 2
    obstacles:
    - '**front end**, in 20 of 20 cases: kernel.py:70: case llama_vocab: _penalties_and_temperature_kernel does
      not compile: chained boolean operators (A or B or C) are not supported; use parentheses to split the chain.
      The expression is `use_rep_penalty or use_freq_penalty or use_pres_penalty`.'
  L2_11_rejection_sample:
    task_version: 2
    obstacles:
    - '**compiler**, in 17 of 17 cases: kernel.py:328: case llama_eagle: rejection_random_sample_kernel does not
      compile: Ascend910B2 has no fp64. Compute in fp32.'
  L2_12_pack_bitmatrix:
    task_version: 2
    obstacles:
    - '**front end**, in 14 of 14 cases: kernel.py:80: case gpt_oss_120b: pack_bitmatrix does not compile: AttributeError:
      module ''triton.language'' has no attribute ''reduce_or''. The expression is `tl.reduce_or`. Did you mean
      reduce?'
  L2_13_silu_mul_fp8_quant_deep_gemm:
    task_version: 2
    obstacles:
    - '**front end**, in 14 of 14 cases: kernel.py:178: case deepseek_experts: _silu_mul_fp8_quant_deep_gemm does
      not compile: ValueError: unexpected type fp8. The expression is `y_q_ptr`. The chip has no fp8: pass the tensor
      as `.view(torch.int8)` and work on its bits.'
  L2_14_bmm_chunk_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00477
  L2_15_chunked_lora_shrink:
    task_version: 2
    obstacles:
    - '**overflow**, in 8 of 18 cases: kernel.py:224: case long_prefill: _chunked_lora_shrink_kernel needs 534,016
      bytes of UB (4,272,128 bits), but Ascend910B2 has 196,608. The largest buffers are 128x256xi64 (262,144 bytes,
      kernel.py:220), 256x16x16xf16 (131,072 bytes, kernel.py:214), 128x256xi32 (131,072 bytes, kernel.py:198),
      128x256xf16 (65,536 bytes, kernel.py:208). The cast here makes the compiler pad a tile to 256x16x16xf16 (131,072
      bytes), since each row must start on a multiple of 32 bytes. Give it a long, contiguous last axis, or write
      it another way. It also fits with BLOCK_K=64 (the largest power of two), or with BLOCK_M=16 (the largest power
      of two).'
  L2_16_sgemm_lora_a:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.000142
  L2_17_w8a8_block_int8_matmul:
    task_version: 2
    obstacles:
    - '**overflow**, in 16 of 18 cases: kernel.py:97: case deepseek_kv_down: _w8a8_block_int8_matmul needs 328,256
      bytes of UB (2,626,048 bits), but Ascend910B2 has 196,608. The largest buffers are 128x128xi64 (131,072 bytes,
      kernel.py:97), 128x128xi32 (65,536 bytes, kernel.py:79), 64x128xi64 (65,536 bytes, kernel.py:96), 128x128xi8
      (32,768 bytes, kernel.py:88). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_SIZE_N=32
      (the largest power of two), or with BLOCK_SIZE_K=64 (the largest power of two).'
  L2_18_w8a8_triton_block_scaled_mm:
    task_version: 2
    obstacles:
    - '**front end**, in 19 of 19 cases: kernel.py:78: case deepseek_kv_down: _w8a8_triton_block_scaled_mm does
      not compile: ValueError: unexpected type fp8. The expression is `A`. The chip has no fp8: pass the tensor
      as `.view(torch.int8)` and work on its bits.'
  L2_19_awq_gemm:
    task_version: 2
    obstacles: []
    predicted_efficiency: 8.91e-05
  L2_20_bmm:
    task_version: 2
    obstacles:
    - '**front end**, in 20 of 20 cases: kernel.py:69: case deepseek_absorb_q: bmm_kernel does not compile: chained
      boolean operators (A or B or C) are not supported; use parentheses to split the chain. The expression is `A_LARGE
      or B_LARGE or C_LARGE`.'
  L2_21_matmul_kernel_persistent:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.000129
  L2_22_fused_dual_residual_rmsnorm:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.318
  L2_23_layer_norm_gated_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.179
  L2_24_linear_attn_decode:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.126
  L2_25_fwd_kernel_ep_gather:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0811
  L2_26_fwd_kernel_ep_scatter_1:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.168
  L2_27_fused_moe_router_cudacore:
    task_version: 2
    obstacles:
    - '**overflow**, in 8 of 13 cases: kernel.py:53: case grok2: fused_moe_router_cudacore_kernel needs 409,632
      bytes of UB (3,277,056 bits), but Ascend910B2 has 196,608. The largest buffers are 8x8192xf32 (262,144 bytes,
      kernel.py:53), 32768xf32 (131,072 bytes, kernel.py:61), 1x8192xf32 (32,768 bytes, kernel.py:61), 1x8192xbf16
      (16,384 bytes, kernel.py:58). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_SIZE=2048
      (the largest power of two).'
  L2_28_moe_align_block_size_stage2:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00417
  L2_29_silu_mul_static_tensorwise_quant_triton_kernel_for_cutlass_moe:
    task_version: 2
    obstacles:
    - '**front end**, in 19 of 19 cases: kernel.py:51: case deepseek_experts: silu_mul_static_tensorwise_quant_triton_kernel_for_cutlass_moe
      does not compile: ValueError: unexpected type fp8. The expression is `output_ptr`. The chip has no fp8: pass
      the tensor as `.view(torch.int8)` and work on its bits.'
  L2_30_silu_and_mul_post_quant:
    task_version: 2
    obstacles:
    - '**front end**, in 14 of 14 cases: kernel.py:51: case deepseek_experts: _silu_and_mul_post_quant_kernel does
      not compile: ValueError: unexpected type fp8. The expression is `output_ptr`. The chip has no fp8: pass the
      tensor as `.view(torch.int8)` and work on its bits.'
  L2_31_scaled_mm:
    task_version: 2
    obstacles:
    - '**front end**, in 4 of 16 cases: kernel.py:88: case fp8_per_channel: scaled_mm_kernel does not compile: ValueError:
      unexpected type fp8. The expression is `a_ptr`. The chip has no fp8: pass the tensor as `.view(torch.int8)`
      and work on its bits.'
  L2_32_correct_attn_cp_out:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0136
  L2_33_moe_mmk:
    task_version: 2
    obstacles:
    - '**front end**, in 8 of 20 cases: thin_kernel.py:26: case deepseek_fp8_blocks: kernel does not compile: ValueError:
      unexpected type fp8. The expression is `a`. The chip has no fp8: pass the tensor as `.view(torch.int8)` and
      work on its bits.'
  L2_34_solve_tril_16x16:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00824
  L2_35_chunk_local_cumsum_vector:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.205
  L2_51_decode_attention_stage2:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.144
  L2_52_reduce_segments:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.0269
  L2_53_fused_norm_rope:
    task_version: 1
    obstacles:
    - '**front end**, in 18 of 18 cases: kernel.py:196: case deepseek_v32: _fused_norm_rope_kernel does not compile:
      AttributeError: module ''triton.language.extra'' has no attribute ''cuda''. The expression is `tl.extra.cuda`.
      Use tl.math, or Ascend''s own libdevice. Use `libdevice`, after `try: from triton.language.extra.cann import
      libdevice` and `except ImportError: from triton.language.extra.ascend import libdevice`.'
  L2_54_fused_q:
    task_version: 1
    obstacles:
    - '**front end**, in 17 of 17 cases: kernel.py:102: case deepseek_v32_fp8: _fused_q_kernel does not compile:
      AttributeError: module ''triton.language.extra'' has no attribute ''cuda''. The expression is `tl.extra.cuda`.
      Use tl.math, or Ascend''s own libdevice. Use `libdevice`, after `try: from triton.language.extra.cann import
      libdevice` and `except ImportError: from triton.language.extra.ascend import libdevice`.'
  L2_55_fused_kv_compress:
    task_version: 1
    obstacles:
    - '**front end**, in 16 of 16 cases: kernel.py:113: case prefill_by_4: _fused_kv_compress_norm_rope_insert_sparse_attn
      does not compile: TypeError: softmax() got an unexpected keyword argument ''dim''. The expression is `tl.softmax(score,
      dim=0)`.'
  L2_56_hc_split_sinkhorn:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.000675
  L2_57_gemma4_routing:
    task_version: 1
    obstacles:
    - '**compiler**, in 18 of 18 cases: kernel.py:63: case gemma4_26b: _gemma4_routing_kernel does not compile for
      Ascend910B2: bishengir-compile says: ''hivm.hir.vsort'' op failed to verify that operand at idx 0 and 1 should
      have element type 16-bit float or 32-bit float. Rewrite that op, or do it in another type.'
  L2_58_kpool_softmax_rotate_write_cache:
    task_version: 1
    obstacles:
    - '**front end**, in 17 of 17 cases: kernel.py:243: case glm_prefill: _kpool_softmax_rotate_write_cache_kernel
      does not compile: ValueError: unexpected type fp8. The expression is `buf_fp8_ptr`. The chip has no fp8: pass
      the tensor as `.view(torch.int8)` and work on its bits.'
  L2_59_attn_res:
    task_version: 1
    obstacles:
    - '**front end**, in 15 of 15 cases: kernel.py:52: case kimi_k3_decode: _attn_res_kernel does not compile: AttributeError:
      module ''triton.language.extra'' has no attribute ''cuda''. The expression is `tl.extra.cuda`. Use tl.math,
      or Ascend''s own libdevice. Use `libdevice`, after `try: from triton.language.extra.cann import libdevice`
      and `except ImportError: from triton.language.extra.ascend import libdevice`.'
  L2_60_fused_post_conv:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.0908
  L2_61_moe_fused_gate:
    task_version: 1
    obstacles:
    - '**front end**, in 18 of 19 cases: kernel.py:77: case deepseek_v3_groups: _router_triton_kernel does not compile:
      AttributeError: module ''triton.language.extra'' has no attribute ''cuda''. The expression is `tl.extra.cuda`.
      Use tl.math, or Ascend''s own libdevice. Use `libdevice`, after `try: from triton.language.extra.cann import
      libdevice` and `except ImportError: from triton.language.extra.ascend import libdevice`.'
  L2_62_penalties:
    task_version: 1
    obstacles:
    - '**overflow**, in 16 of 16 cases: kernel.py:52: case llama_vocab: _penalties_kernel needs 263,200 bytes of
      UB (2,105,600 bits), but Ascend910B2 has 196,608. The largest buffers are 256x32xf32 (32,768 bytes, kernel.py:52),
      256x32xi32 (32,768 bytes, kernel.py:56), 256x32xf32 (32,768 bytes, kernel.py:71), 256x32xf32 (32,768 bytes,
      kernel.py:71). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_SIZE=4096 (the largest
      power of two).'
  L2_63_rejection:
    task_version: 1
    obstacles:
    - '**front end**, in 20 of 20 cases: kernel.py:20: case llama_eagle: _rejection_kernel does not compile: ValueError:
      Expected dtype [''int32'', ''uint32''] but got uint64. The expression is `tl.rand(seed, offset)`. If this
      is tl.rand or tl.randint, cast its offsets to int32.'
  L2_64_resample:
    task_version: 1
    obstacles:
    - '**front end**, in 18 of 18 cases: kernel.py:109: case llama_eagle: _resample_kernel does not compile: AttributeError:
      module ''triton.language'' has no attribute ''mul''. The expression is `tl.mul`.'
  L2_65_verify_tree_greedy:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.0852
  L3_01_chunk_scan_fwd:
    task_version: 2
    obstacles:
    - '**front end**, in 10 of 18 cases: kernel.py:175: case long_sequence: _chunk_scan_fwd_kernel does not compile:
      AttributeError: ''NoneType'' object has no attribute ''type''. The expression is `initstates_ptr + seq_idx
      * stride_init_states_batch`. A value here is None, as when a None argument is used in a branch that `CONSTEXPR
      and value` does not rule out. Nest two ifs.'
    - '**compiler**, in 8 of 18 cases: kernel.py:305: case nemotron_h_tp8: no autotune configuration of _chunk_scan_fwd_kernel
      is usable. With {''BLOCK_SIZE_M'': 128, ''BLOCK_SIZE_N'': 256, ''BLOCK_SIZE_K'': 64, ''num_warps'': 8, ''num_stages'':
      3}: _chunk_scan_fwd_kernel does not compile for Ascend910B2: triton-adapter-opt crashes (Segmentation fault).
      With all else cut away, it still fails on the tl.dot here, together with lines 288, 293, 298, 299. Write that
      another way.'
  L3_02_chunk_state_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00351
  L3_03_chunked_lora_expand:
    task_version: 2
    obstacles:
    - '**overflow**, in 9 of 18 cases: kernel.py:252: case long_prefill: _chunked_lora_expand_kernel needs 862,720
      bytes of UB (6,901,760 bits), but Ascend910B2 has 196,608. The largest buffers are 128x64x16xf16 (262,144
      bytes, kernel.py:252), 128x64x256xi1 (262,144 bytes, kernel.py:250), 128x64x256xi1 (262,144 bytes, kernel.py:250),
      128x64x16xf16 (262,144 bytes, kernel.py:252). The stride along this load''s last axis makes the compiler pad
      a tile to 128x64x16xf16 (262,144 bytes), with 32 bytes for each element. If the stride is 1, leave it out
      or make it a constexpr. Else load whole rows, and pick from them. It also fits with BLOCK_M=16 (the largest
      power of two), or with BLOCK_N=8 (the largest power of two).'
  L3_04_qkv_lora_b:
    task_version: 2
    obstacles:
    - '**grid**, in 1 of 22 cases: case llama3_8b_prefill: _qkv_lora_b_kernel is launched on the grid (4096, 3,
      8): 98,304 programs, where a device takes 65,535 in all. Launch num_aicore programs, and loop over the work
      inside the kernel.'
  L3_05_gate_up_lora_b:
    task_version: 2
    obstacles:
    - '**grid**, in 1 of 22 cases: case llama3_8b_prefill: _gate_up_lora_b_kernel is launched on the grid (14336,
      2, 8): 229,376 programs, where a device takes 65,535 in all. Launch num_aicore programs, and loop over the
      work inside the kernel.'
  L3_06_sgemm_lora_b:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00149
  L3_07_fused_sigmoid_gating_delta_rule_update:
    task_version: 2
    obstacles:
    - '**overflow**, in 18 of 18 cases: kernel.py:194: case qwen3_next_decode: fused_sigmoid_gating_delta_rule_update_kernel
      needs 795,712 bytes of UB (6,365,696 bits), but Ascend910B2 has 196,608. The largest buffers are 128x32x8xf32
      (131,072 bytes, kernel.py:113), 128x32x8xf32 (131,072 bytes, kernel.py:194), 128x32x8xf32 (131,072 bytes,
      kernel.py:113), 128x32x8xf32 (131,072 bytes, kernel.py:194). The mulf here makes the compiler pad a tile to
      128x32x8xf32 (131,072 bytes), since each row must start on a multiple of 32 bytes. Give it a long, contiguous
      last axis, or write it another way. It also fits with BK=32 (the largest power of two), or with BV=8 (the
      largest power of two).'
  L3_08_causal_conv1d_update:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0031
  L3_09_causal_conv1d_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.00507
  L3_10_fused_moe_router_tensorcore:
    task_version: 2
    obstacles:
    - '**compiler**, in 6 of 16 cases: kernel.py:118: case grok2: the Ascend compiler drops this store''s mask,
      so a card rewrites every lane, such as topk_ids_ptr[130], but topk_ids_ptr has 130 elements (program 2). It
      keeps `i < n` and `i >= n`, joined by &, where i is tl.arange plus a scalar and n is a scalar. Choose the
      values with tl.where.'
    - '**overflow**, in 1 of 16 cases: kernel.py:107: case hidden_1 (tokens=294, hidden=3072, experts=36, topk=2,
      dtype=float16, weight_dtype=float32, cap=0.0, bias=True): fused_moe_router_tensorcore_kernel needs 398,336
      bytes of UB (3,186,688 bits), but Ascend910B2 has 196,608. The largest buffers are 32x64x8xf32 (65,536 bytes,
      kernel.py:97), 32x64x256xi1 (65,536 bytes, kernel.py:107), 32x64x256xi1 (65,536 bytes, kernel.py:107), 32x64x8xf32
      (65,536 bytes, kernel.py:97). The tl.where here makes the compiler pad a tile to 32x64x8xf32 (65,536 bytes),
      since each row must start on a multiple of 32 bytes. Give it a long, contiguous last axis, or write it another
      way. It also fits with BLOCK_SIZE_N=16 (the largest power of two), or with BLOCK_SIZE_M=8 (the largest power
      of two).'
  L3_11_fwd_grouped_kernel_stage1_rope:
    task_version: 2
    obstacles: []
    predicted_efficiency: 9.01e-06
  L3_12_selective_state_update:
    task_version: 2
    obstacles:
    - '**grid**, in 2 of 21 cases: case nemotron_h_8b_decode: _selective_scan_update_kernel is launched on the grid
      (16, 128, 128): 262,144 programs, where a device takes 65,535 in all. Launch num_vectorcore programs, and
      loop over the work inside the kernel.'
  L3_13_kernel_unified_attention_3d:
    task_version: 2
    obstacles:
    - '**front end**, in 9 of 21 cases: kernel.py:663: case fp8_alibi: kernel_unified_attention_3d does not compile:
      ValueError: unexpected type fp8. The expression is `key_cache_ptr`. The chip has no fp8: pass the tensor as
      `.view(torch.int8)` and work on its bits.'
  L3_14_kernel_paged_attention_2d:
    task_version: 2
    obstacles:
    - '**front end**, in 6 of 18 cases: kernel.py:1085: case fp8_alibi_mixed: kernel_paged_attention_2d does not
      compile: ValueError: unexpected type fp8. The expression is `key_cache_ptr`. The chip has no fp8: pass the
      tensor as `.view(torch.int8)` and work on its bits.'
  L3_15_chunk_state_varlen:
    task_version: 2
    obstacles:
    - '**compiler**, in 8 of 15 cases: kernel.py:184: case nemotron_h_tp8: _chunk_state_varlen_kernel does not compile
      for Ascend910B2: triton-adapter-opt aborts: encountered AddPtrOp produced by unsupported operation UNREACHABLE
      executed. With all else cut away, it still fails on the cast here, together with lines 181, 187, 189, 198.
      Write that another way.'
    - '**grid**, in 2 of 15 cases: case nemotron_h_8b_prefill: _chunk_state_varlen_kernel is launched on the grid
      (32, 32, 128): 131,072 programs, where a device takes 65,535 in all. Launch num_aicore programs, and loop
      over the work inside the kernel.'
  L3_16_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.000756
  L3_17_fwd_kernel_alibi:
    task_version: 2
    obstacles:
    - '**front end**, in 16 of 16 cases: kernel.py:541: case bloom_7b_tp2: _fwd_kernel_alibi does not compile: AttributeError:
      ''NPUOptions'' object has no attribute ''default_dot_input_precision''. The expression is `tl.dot(q, k, acc=qk,
      input_precision=IN_PRECISION)`.'
  L3_18_fwd_grouped_kernel_stage1:
    task_version: 2
    obstacles:
    - '**overflow**, in 9 of 16 cases: kernel.py:193: case deepseek_mla: _fwd_grouped_kernel_stage1 needs 242,240
      bytes of UB (1,937,920 bits), but Ascend910B2 has 196,608. The largest buffers are 512x32xbf16 (32,768 bytes,
      kernel.py:193), 32x512xbf16 (32,768 bytes, kernel.py:225), 16x512xf32 (32,768 bytes, kernel.py:233), 512x32xi1
      (32,768 bytes, kernel.py:194). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_DMODEL=256
      (the largest power of two), or with BLOCK_DV=256 (the largest power of two).'
  L3_19_fused_moe:
    task_version: 2
    obstacles:
    - '**front end**, in 9 of 28 cases: kernel.py:179: case deepseek_fp8_blocks: fused_moe_kernel does not compile:
      ValueError: unexpected type fp8. The expression is `a_ptr`. The chip has no fp8: pass the tensor as `.view(torch.int8)`
      and work on its bits.'
    - '**compiler**, in 2 of 28 cases: kernel.py:153: case unsorted_decode: fused_moe_kernel does not compile for
      Ascend910B2: triton-adapter-opt aborts: Assertion `isa<T>(*this) && "Invalid accessor called"'' failed. With
      all else cut away, it still fails on the tl.where here, together with lines 151, 156, 229, 230. Write that
      another way.'
  L3_20_fused_moe_kernel_gptq_awq:
    task_version: 2
    obstacles: []
    predicted_efficiency: 2.67e-05
  L3_21_expert_triton:
    task_version: 2
    obstacles:
    - '**front end**, in 13 of 20 cases: thin_kernel.py:29: case deepseek_fp8_blocks: kernel does not compile: ValueError:
      unexpected type fp8. The expression is `a`. The chip has no fp8: pass the tensor as `.view(torch.int8)` and
      work on its bits.'
  L3_22_chunk_gated_delta_rule_fwd_kernel_h_blockdim64:
    task_version: 2
    obstacles:
    - '**compiler**, in 1 of 20 cases: kernel.py:402: case long_rows_ungated: no autotune configuration of chunk_gated_delta_rule_fwd_kernel_h_blockdim64
      is usable. With {''BV'': 32, ''num_warps'': 2}: chunk_gated_delta_rule_fwd_kernel_h_blockdim64 does not compile
      for Ascend910B2: bishengir-compile crashes (Segmentation fault). With all else cut away, it still fails on
      the tl.dot here, together with lines 295, 316, 338, 344. Write that another way.'
  L3_23_fused_recurrent_gated_delta_rule_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.164
  L3_24_fused_recurrent_gated_delta_rule_update_fwd:
    task_version: 2
    obstacles:
    - '**grid**, in 1 of 16 cases: case qwen3_next_decode_128: fused_recurrent_gated_delta_rule_update_fwd_kernel
      is launched on the grid (1, 16, 4096): 65,536 programs, where a device takes 65,535 in all. Launch num_vectorcore
      programs, and loop over the work inside the kernel.'
  L3_25_chunk_fwd_kernel_o:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.138
  L3_26_chunk_gla_fwd_kernel_o:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.421
  L3_27_chunk_scaled_dot_kkt_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0479
  L3_28_chunk_kda_scaled_dot_kkt_fwd_kernel_intra_sub_inter:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0156
  L3_29_recompute_w_u_fwd:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.147
  L3_30_merge_16x16_to_32x32_inverse:
    task_version: 2
    obstacles: []
    predicted_efficiency: 0.0047
  L3_51_unified_attention:
    task_version: 1
    obstacles:
    - '**front end**, in 19 of 19 cases: kernel.py:801: case llama_mixed_batch: kernel_unified_attention does not
      compile: TypeError: descriptor ''__or__'' requires a ''int'' object but received a ''constexpr''. The expression
      is `int | None`.'
  L3_52_extend_attention:
    task_version: 1
    obstacles:
    - '**front end**, in 16 of 16 cases: kernel.py:466: case llama_gqa: _fwd_kernel does not compile: chained boolean
      operators (A or B or C) are not supported; use parentheses to split the chain. The expression is `USE_CUSTOM_MASK
      or USE_BLOCK_MASK or SLIDING_WINDOW_SIZE > 0`.'
  L3_53_sparse_mla_split_k:
    task_version: 1
    obstacles:
    - '**front end**, in 14 of 14 cases: kernel.py:463: case deepseek_v32_tp8: _sparse_mla_split_k_kernel does not
      compile: AttributeError: ''NotImplementedType'' object has no attribute ''type''. The expression is `t * KV_SPLITS
      * H_padded`.'
  L3_54_sparse_mla_prefill:
    task_version: 1
    obstacles:
    - '**overflow**, in 20 of 20 cases: kernel.py:64: case deepseek_v32_tp8: _sparse_mla_prefill_kernel needs 230,080
      bytes of UB (1,840,640 bits), but Ascend910B2 has 196,608. The largest buffers are 64x512xbf16 (65,536 bytes,
      kernel.py:64), 64x512xbf16 (65,536 bytes, kernel.py:64), 64x512xi1 (65,536 bytes, kernel.py:64), 16x512xf32
      (32,768 bytes, kernel.py:76). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK_N=32
      (the largest power of two).'
  L3_55_paged_decode_split:
    task_version: 1
    obstacles:
    - '**overflow**, in 5 of 17 cases: kernel.py:142: case drafts_share_rows_all_heads: _paged_decode_split_kernel
      needs 445,056 bytes of UB (3,560,448 bits), but Ascend910B2 has 196,608. The largest buffers are 64x512xf32
      (131,072 bytes, kernel.py:142), 64x512xf32 (131,072 bytes, kernel.py:142), 64x512xf32 (131,072 bytes, kernel.py:142),
      16x512xbf16 (16,384 bytes, kernel.py:116). Shrink the tiles, and loop over the rest in the kernel. It fits
      with BLOCK_D=128 (the largest power of two), or with BLOCK_H=16 (the largest power of two).'
  L3_56_sparse_attn_v4_paged_prefill:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.00492
  L3_57_merge_16x16_to_64x64_inverse:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.00672
  L3_58_gated_delta_packed_decode:
    task_version: 1
    obstacles:
    - '**grid**, in 1 of 16 cases: case over_65535_heads: fused_recurrent_gated_delta_rule_packed_decode_kernel
      is launched on the grid (1, 64, 1025): 65,600 programs, where a device takes 65,535 in all. Launch num_vectorcore
      programs, and loop over the work inside the kernel.'
  L3_59_chunk_kda_inter_solve:
    task_version: 1
    obstacles:
    - '**front end**, in 18 of 18 cases: kernel.py:369: case kimi_k3_tp8: chunk_kda_fwd_kernel_inter_solve_fused
      does not compile: AssertionError: input_precision == tf32 or tf32x3 is invalid, please use input_precision=''hf32''
      on Ascend instead. The expression is `tl.dot(b_Ai11, b_Akk10, input_precision=SOLVE_TRIL_DOT_PRECISION)`.'
  L3_60_kda_packed_decode:
    task_version: 1
    obstacles:
    - '**front end**, in 14 of 14 cases: kernel.py:116: case kimi_k3_tp8: fused_recurrent_kda_packed_decode_kernel
      does not compile: AttributeError: module ''triton.language.extra'' has no attribute ''cuda''. The expression
      is `tl.extra.cuda`. Use tl.math, or Ascend''s own libdevice. Use `libdevice`, after `try: from triton.language.extra.cann
      import libdevice` and `except ImportError: from triton.language.extra.ascend import libdevice`.'
  L3_61_chunk_kda_intra_sub_intra:
    task_version: 1
    obstacles: []
    predicted_efficiency: 0.0176
  L3_62_fused_moe_lora:
    task_version: 1
    obstacles:
    - '**front end**, in 15 of 15 cases: kernel.py:297: case qwen3_moe_gate_up: _fused_moe_lora_kernel does not
      compile: AttributeError: module ''triton.language.extra'' has no attribute ''cuda''. The expression is `tl.extra.cuda`.
      Use tl.math, or Ascend''s own libdevice. Use `libdevice`, after `try: from triton.language.extra.cann import
      libdevice` and `except ImportError: from triton.language.extra.ascend import libdevice`.'
  L3_63_fused_moe_gemm_mxfp4:
    task_version: 1
    obstacles:
    - '**front end**, in 18 of 18 cases: kernel.py:162: case muse_spark_gate_up: fused_moe_gemm_kernel does not
      compile: AssertionError: rhs matrix dtype must be bf16 or fp16. The expression is `tl.dot_scaled(a, None,
      ''bf16'', b, bs, ''e2m1'', acc)`.'
  L3_64_top_p_renorm:
    task_version: 1
    obstacles:
    - '**overflow**, in 15 of 15 cases: kernel.py:113: case qwen3_vocab: _top_p_pass_kernel needs 264,256 bytes
      of UB (2,114,048 bits), but Ascend910B2 has 196,608. The largest buffers are 1024x8xf32 (32,768 bytes, kernel.py:113),
      1024x8xi32 (32,768 bytes, kernel.py:113), 1024x8xi32 (32,768 bytes, kernel.py:113), 1024x8xi1 (32,768 bytes,
      kernel.py:113). Shrink the tiles, and loop over the rest in the kernel. It fits with BLOCK=512 (the largest
      power of two), or with CHUNK=1024 (the largest power of two).'
  L3_65_tree_speculative_sampling:
    task_version: 1
    obstacles:
    - '**compiler**, in 17 of 17 cases: kernel.py:102: case llama_vocab: tree_speculative_sampling_target_only_kernel
      does not compile for Ascend910B2: triton-adapter-opt aborts: Assertion `llvm::all_of(types, [](Type t) { return
      t; }) && "attempting to construct a TypeRange with null types"'' failed. With all else cut away, it still
      fails on the tl.precise_divf here, together with lines 92, 96, 108. Write that another way.'
  L3_66_row_logsumexp_topk:
    task_version: 1
    obstacles:
    - '**compiler**, in 15 of 16 cases: kernel.py:166: case qwen3_top5: _row_logsumexp_topk_kernel does not compile
      for Ascend910B2: bishengir-compile says: ''hivm.hir.vsort'' op failed to verify that operand at idx 0 and
      1 should have element type 16-bit float or 32-bit float. Rewrite that op, or do it in another type.'
