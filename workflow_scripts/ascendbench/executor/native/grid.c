/* The loop over a grid, and the ways out of it. */

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "numerics.h"
#include "runtime.h"

#define STACK_BYTES (16 << 20)
#define GUARD_BYTES (1 << 20)

typedef struct {
    jmp_buf jump;
    /* Programs that meet at barriers each run on a stack of their own, in turn. */
    ucontext_t scheduler, *running;
    int at_barrier;
} Escape;

void tab_fault(Launch *launch, int kind, i64 site, i64 value) {
    launch->fault_site = site;
    launch->fault_value = value;
    longjmp(((Escape *)launch->escape)->jump, kind);
}

void tab_barrier(Launch *launch) {
    Escape *escape = launch->escape;
    if (!escape->running) return;
    escape->at_barrier = 1;
    swapcontext(escape->running, &escape->scheduler);
}

static void enter(Launch *launch, const i64 *listed, i64 index) {
    i64 rest = launch->program = listed ? listed[index] : index;
    for (int axis = 0; axis < 3; axis++) {
        launch->pid[axis] = rest % launch->grid[axis];
        rest /= launch->grid[axis];
    }
    tick(launch, -1);
}

/* Runs each of `count` programs to its next barrier, round and round, until all have ended. */
static void run_together(Launch *launch, void (*program)(Launch *), const i64 *listed, i64 first, i64 count,
                         u8 *stacks) {
    Escape *escape = launch->escape;
    u8 *arenas = launch->arena, ended[count];
    ucontext_t contexts[count];
    for (i64 i = 0; i < count; i++) {
        ended[i] = 0;
        getcontext(contexts + i);
        contexts[i].uc_stack = (stack_t){.ss_sp = stacks + i * STACK_BYTES, .ss_size = STACK_BYTES};
        contexts[i].uc_link = &escape->scheduler;
        makecontext(contexts + i, (void (*)(void))program, 1, launch);
    }
    for (i64 left = count, i = 0; left; i = (i + 1) % count) {
        if (ended[i]) continue;
        enter(launch, listed, first + i);
        launch->arena = arenas + i * launch->arena_bytes;
        escape->running = contexts + i;
        escape->at_barrier = 0;
        swapcontext(&escape->scheduler, contexts + i);
        left -= ended[i] = !escape->at_barrier;
    }
    launch->arena = arenas;
}

static int run_grid(Launch *launch, void (*program)(Launch *), const i64 *listed, i64 count, u8 *stacks) {
    int fault = setjmp(((Escape *)launch->escape)->jump);
    if (fault) return fault;
    for (i64 index = 0, wave = launch->together; index < count; index += wave) {
        if (stacks) {
            run_together(launch, program, listed, index, count - index < wave ? count - index : wave, stacks);
        } else {
            enter(launch, listed, index);
            program(launch);
        }
    }
    return OK;
}

/* Runs the `count` programs listed, or the first `count` when the list is null. */
int tab_run(Launch *launch, void (*program)(Launch *), const i64 *listed, i64 count) {
    Escape escape = {0};
    launch->escape = &escape;
    if (launch->together == 1) return run_grid(launch, program, listed, count, 0);
    i64 bytes = launch->together * STACK_BYTES;
    u8 *stacks = mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stacks == MAP_FAILED) return OUT_OF_MEMORY;
    for (i64 start = 0; start < bytes; start += STACK_BYTES) mprotect(stacks + start, GUARD_BYTES, PROT_NONE);
    int fault = run_grid(launch, program, listed, count, stacks);
    munmap(stacks, bytes);
    return fault;
}
