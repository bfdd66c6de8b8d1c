"""Stand-ins for the timed kernels that follow indices, mostly on the scalar unit. See `streaming.py`."""

import triton
import triton.language as tl


@triton.jit
def accept_drafts(
    out, drafts, guessed, wanted, bonus, recovered, draws, request, first, count, most, vocabulary
):
    has_failed = False
    for place in range(count):
        if not has_failed:
            token = tl.load(drafts + first + place)
            at = (first + place) * vocabulary + token
            p, q, draw = tl.load(guessed + at), tl.load(wanted + at), tl.load(draws + first + place)
            if not (p > 0 and q / p >= draw):
                has_failed, token = True, tl.load(recovered + first + place)
            tl.store(out + request * (most + 1) + place, token)
    if not has_failed:
        tl.store(out + request * (most + 1) + count, tl.load(bonus + request))


@triton.jit(do_not_specialize=["most"])
def one_request(out, ends, drafts, guessed, wanted, bonus, recovered, draws, greedy, most, vocabulary):
    request = tl.program_id(0)
    if tl.load(greedy + request) == 0:
        first = 0 if request == 0 else tl.load(ends + request - 1)
        count = tl.load(ends + request) - first
        accept_drafts(
            out, drafts, guessed, wanted, bonus, recovered, draws, request, first, count, most, vocabulary
        )


def vllm_reject_before(chip, grid, *arguments, NO_DRAFT_PROBS):
    one_request[grid](*arguments)


@triton.jit(do_not_specialize=["most"])
def several_requests(
    out,
    ends,
    drafts,
    guessed,
    wanted,
    bonus,
    recovered,
    draws,
    greedy,
    most,
    vocabulary,
    requests,
    SHARE: tl.constexpr,
):
    own = tl.program_id(0) * SHARE + tl.arange(0, SHARE)
    is_random = tl.load(greedy + own, own < requests, 1) == 0
    firsts = tl.where(own == 0, 0, tl.load(ends + own - 1, is_random))
    counts = tl.load(ends + own, is_random) - firsts
    for i in range(SHARE):
        if tl.get_element(is_random, (i,)):
            request = tl.program_id(0) * SHARE + i
            first = tl.get_element(firsts, (i,))
            count = tl.get_element(counts, (i,))
            accept_drafts(
                out, drafts, guessed, wanted, bonus, recovered, draws, request, first, count, most, vocabulary
            )


def vllm_reject_after(chip, grid, *arguments, NO_DRAFT_PROBS, BLOCK_SIZE):
    several_requests[grid](*arguments, BLOCK_SIZE)


@triton.jit
def append_to_pages(
    keys,
    values,
    key_pages,
    value_pages,
    table,
    held,
    heads,
    tokens,
    pages,
    pitch,
    PAGE: tl.constexpr,
    WIDTH: tl.constexpr,
):
    request, head = tl.program_id(1), tl.program_id(2)
    if tl.program_id(0) * PAGE < tokens:
        token, lane = tl.program_id(0) * PAGE + tl.arange(0, PAGE), tl.arange(0, WIDTH)[None, :]
        place, inside = tl.load(held + request) + token, (token < tokens)[:, None]
        page = tl.load(table + request * pages + place // PAGE, token < tokens, 0)
        source = ((request * heads + head) * tokens + token[:, None]) * pitch + lane
        key, value = tl.load(keys + source, inside, 0.0), tl.load(values + source, inside, 0.0)
        target = ((page[:, None] * heads + head) * PAGE + (place % PAGE)[:, None]) * pitch + lane
        tl.store(key_pages + target, key, inside)
        tl.store(value_pages + target, value, inside)


def mojo_store_kv(chip, grid, keys, values, key_pages, value_pages, table, held, page):
    requests, heads, tokens, width = keys.shape
    tensors = keys, values, key_pages, value_pages, table, held
    append_to_pages[(triton.cdiv(tokens, page), requests, heads)](
        *tensors, heads, tokens, table.shape[1], width, page, width
    )
