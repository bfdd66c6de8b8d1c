/* The loop over a grid, and the ways out of it. */

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "numerics.h"
#include "runtime.h"

#define GUARD_BYTES (1 << 18)

enum { ENDED, READY, AT_BARRIER };

typedef struct {
    jmp_buf jump;
    /* Programs that take turns each run on a stack of their own. */
    ucontext_t scheduler, *running;
    int state;
} Escape;

typedef struct {
    void (*program)(Launch *);
    const i64 *listed;
    i64 count;
} Grid;

void tab_fault(Launch *launch, int kind, i64 site, i64 value) {
    launch->fault_site = site;
    launch->fault_value = value;
    longjmp(((Escape *)launch->escape)->jump, kind);
}

static void give_way(Launch *launch, int state) {
    Escape *escape = launch->escape;
    if (!escape->running) return;
    escape->state = state;
    swapcontext(escape->running, &escape->scheduler);
}

void tab_barrier(Launch *launch) { give_way(launch, AT_BARRIER); }
void tab_yield(Launch *launch) { give_way(launch, READY); }

static void enter(Launch *launch, const Grid *grid, i64 index) {
    if (launch->is_reversed) index = grid->count - 1 - index;
    launch->program = grid->listed ? grid->listed[index] : index;
    i64 rest = launch->program;
    for (int axis = 0; axis < 3; axis++) {
        launch->pid[axis] = rest % launch->grid[axis];
        rest /= launch->grid[axis];
    }
    tick(launch, -1);
}

/* A thread takes a share of what is left. Large shares keep threads apart in memory, and small ones end together. */
static void run_in_order(Launch *launch, const Grid *grid) {
    Team *team = launch->team;
    for (i64 left; (left = grid->count - __atomic_load_n(&team->next, __ATOMIC_RELAXED)) > 0;) {
        i64 share = left / (4 * (team->helpers + 1)) + 1;
        i64 first = __atomic_fetch_add(&team->next, share, __ATOMIC_RELAXED);
        for (i64 index = first; index < first + share && index < grid->count; index++) {
            if (__atomic_load_n(&team->has_failed, __ATOMIC_RELAXED)) return;
            enter(launch, grid, index);
            grid->program(launch);
            tab_commit(launch);
        }
    }
}

/* Round and round, each program runs until it gives way. A place that falls free goes to the next program at
   once, unless the kernel has a barrier: then programs start in waves, and each barrier joins one wave. */
static void run_in_turns(Launch *launch, const Grid *grid, u8 *stacks) {
    Escape *escape = launch->escape;
    u8 *arenas = launch->arena;
    i64 places = launch->together;
    i64 next = 0, alive = 0;
    i64 indices[places];
    u8 states[places];
    ucontext_t contexts[places];
    for (i64 i = 0; i < places; i++) states[i] = ENDED;
    while (alive || next < grid->count) {
        int may_start = !launch->has_barrier || !alive;
        int is_any_ready = 0;
        for (i64 i = 0; i < places; i++) {
            do {
                if (states[i] == ENDED && may_start && next < grid->count) {
                    getcontext(contexts + i);
                    contexts[i].uc_stack = (stack_t){.ss_sp = stacks + i * launch->stack_bytes, .ss_size = launch->stack_bytes};
                    contexts[i].uc_link = &escape->scheduler;
                    makecontext(contexts + i, (void (*)(void))grid->program, 1, launch);
                    indices[i] = next++;
                    states[i] = READY;
                    alive++;
                }
                if (states[i] != READY) break;
                enter(launch, grid, indices[i]);
                launch->arena = arenas + i * launch->arena_bytes;
                escape->running = contexts + i;
                escape->state = ENDED;
                swapcontext(&escape->scheduler, contexts + i);
                tab_commit(launch);
                states[i] = escape->state;
                if (states[i] == ENDED) alive--;
            } while (states[i] == ENDED && !launch->has_barrier);
            is_any_ready |= states[i] == READY;
        }
        if (is_any_ready || !alive) continue;
        launch->epoch++;
        for (i64 i = 0; i < places; i++) states[i] = states[i] == ENDED ? ENDED : READY;
    }
    launch->arena = arenas;
}

static int run_grid(Launch *launch, const Grid *grid, u8 *stacks) {
    int fault = setjmp(((Escape *)launch->escape)->jump);
    if (fault) return fault;
    if (stacks) run_in_turns(launch, grid, stacks);
    else run_in_order(launch, grid);
    return OK;
}

/* Runs the `count` programs listed, or the first `count` when the list is null. Each thread of a team calls it. */
int tab_run(Launch *launch, void (*program)(Launch *), const i64 *listed, i64 count) {
    Escape escape = {0};
    launch->escape = &escape;
    i64 bytes = launch->together > 1 ? launch->together * launch->stack_bytes : 0;
    u8 *stacks = bytes ? mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) : 0;
    if (stacks == MAP_FAILED) return OUT_OF_MEMORY;
    for (i64 start = 0; start < bytes; start += launch->stack_bytes) mprotect(stacks + start, GUARD_BYTES, PROT_NONE);
    int fault = run_grid(launch, &(Grid){program, listed, count}, stacks);
    if (fault) __atomic_store_n(&launch->team->has_failed, 1, __ATOMIC_RELAXED);
    if (stacks) munmap(stacks, bytes);
    tab_release(launch);
    return fault;
}
