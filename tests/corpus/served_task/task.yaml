title: Write decayed rows into a cache
category: kv_cache
upstream: {package: vllm, version: 0.14.0, path: none.py, kernel: scatter}
semantics: cache[slots[t]] = exp(x[t]) / 2, for each slot that is not negative.
inputs:
  x: "[tokens, width]"
  slots: "[tokens] int32"
  cache: "[rows, width]"
layouts: {x: rows, slots: any, cache: rows}
pool: {caches: [cache], indices: {slots: 1}}
outputs:
  cache: {about: the cache, tolerance: elementwise}
work:
  bytes_read: nbytes(slots) + distinct(slots) * width * 4
  bytes_written: distinct(slots) * width * 4
cases:
  - {id: plain, tokens: 70, width: 64}
  - {id: views, tokens: 9, width: 64, as_views: true}
  - {id: far, tokens: 9, width: 64, far: true}
  - {id: far_views, tokens: 9, width: 64, far: true, as_views: true}
  - {id: empty, tokens: 0, width: 64}
ranges:
  tokens: {min: 2, max: 9}
  width: [64]
