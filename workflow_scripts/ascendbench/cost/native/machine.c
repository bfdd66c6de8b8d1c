/* Runs the scalar side of one core's program, as `assembly.py` wrote it, and lists the steps that it issues.
   It only reads the launch's tensors, and checks each read. */

#include <math.h>
#include <string.h>

#include "machine.h"

enum { MOVE, ADD, SUB, MUL, DIV, TRUNC, FLOOR, MIN, MAX, LESS, EQUAL, AND, OR, XOR, SHIFT, WRAP, SELECT, OTHERWISE,
       JUMP, JUMP_UNLESS, LOAD, TOUCH, TRAFFIC, EMIT };
enum { FINISHED, NEEDS_GUESSES, ENDLESS };

/* The scalar unit's cache of global memory: 32 KiB. */
#define LINE_BYTES 64
#define LINES 512
/* In lines. Tensors start at the same place in their slots, and do not on a card. */
#define SLOT_SKEW 67
/* The L2 serves the requests for one of its lines one after another. `simulation.py` has the table's size. */
#define L2_LINE_BYTES 512
#define READS 2048

typedef struct {
    i32 opcode, target, from[6];
} Instruction;

/* A line that reads often start at. Others that want its place wear its count down, so the commonest stays. */
typedef struct {
    i64 line, count, step;
} Read;

typedef struct {
    const Instruction *code;
    i64 length;
    f64 *registers;
    const Span *spans;
    i64 span_count;
    Event *events;
    i64 room, count; /* events past the room go only into the totals */
    f64 (*totals)[AMOUNTS + 1]; /* for each step: its amounts, and how often it ran */
    i64 *latest;                /* for each step: its last event, plus one */
    f64 (*traffic)[2];          /* for each slot: the bytes read and written */
    Read *reads;
    i64 fuel;
} Machine;

INLINE int is_integer(f64 x) { return fabs(x) < 0x1p63; }

static f64 bitwise(int opcode, f64 a, f64 b) {
    if (opcode == AND && (a == 0 || b == 0)) return 0;
    if (!is_integer(a) || !is_integer(b)) return NAN;
    i64 x = a, y = b;
    if (opcode == SHIFT) return fabs(b) < 64 ? floor(ldexp(a, y)) : NAN;
    if (opcode == WRAP) return y == 1 ? x & 1 : x << (64 - y) >> (64 - y);
    if (opcode == AND) return x & y;
    return opcode == OR ? x | y : x ^ y;
}

/* An unknown condition does not matter where both values are the same. */
INLINE f64 chosen(f64 condition, f64 first, f64 second) {
    if (condition != condition) return first == second ? first : NAN;
    return condition ? first : second;
}

/* An unknown address counts as one in the workspace. */
INLINE i64 slot_of(const Machine *machine, f64 address) {
    u64 slot = is_integer(address) ? (u64)(i64)address >> SLOT_SHIFT : 0;
    return slot < (u64)machine->span_count ? slot : 0;
}

static f64 load(const Machine *machine, f64 address, int kind) {
    const Span *span = machine->spans + slot_of(machine, address);
    if (!span->bytes) return NAN;
    /* `translation.py` numbers the kinds. */
    i64 bytes = (i64[]){1, 1, 2, 4, 8, 4}[kind];
    i64 offset = ((i64)address & (2 * OFFSET_BIAS - 1)) - OFFSET_BIAS;
    if (offset < 0 || offset + bytes > span->bytes) return NAN;
    union { i8 one; i16 two; i32 four; i64 eight; f32 real; } held = {.eight = 0};
    memcpy(&held, span->data + offset, bytes);
    return (f64[]){held.one != 0, held.one, held.two, held.four, held.eight, held.real}[kind];
}

static void note_traffic(Machine *machine, i64 step, f64 address, f64 bytes, int is_store) {
    i64 slot = slot_of(machine, address);
    machine->traffic[slot][is_store] += bytes;
    if (is_store || !slot || !bytes) return;
    i64 line = (i64)address / L2_LINE_BYTES;
    Read *read = machine->reads + ((u64)line * 0x9e3779b97f4a7c15u >> 32) % READS;
    if (!read->count) *read = (Read){line, 0, step};
    read->count += read->line == line ? 1 : -1;
}

/* Returns whether the scalar unit's cache lacked the line. */
INLINE int touch(const Machine *machine, f64 *lines, f64 address) {
    f64 line = floor(address / LINE_BYTES);
    u64 place = is_integer(address) ? (u64)((i64)line + SLOT_SKEW * slot_of(machine, address)) % LINES : 0;
    int is_miss = lines[place] != line;
    lines[place] = line;
    return is_miss;
}

/* Scalar work since the event `scalar_from` is merged by step, so that a loop over elements takes no room. */
INLINE void emit(Machine *machine, const Instruction *now, i64 *scalar_from) {
    const f64 *r = machine->registers;
    f64 flag = r[now->from[0]];
    if (!(flag >= 0 && flag < FLAGS)) return;
    int is_scalar = r[now->from[1]] != 0;
    i64 step = now->target;
    i64 *latest = machine->latest + step;
    if (!is_scalar || *latest <= *scalar_from) {
        *latest = ++machine->count;
        if (*latest <= machine->room) machine->events[*latest - 1] = (Event){step, flag};
    }
    if (!is_scalar) *scalar_from = machine->count;
    for (int i = 0; i < AMOUNTS; i++) {
        f64 amount = r[now->from[2 + i]] > 0 ? r[now->from[2 + i]] : 0;
        machine->totals[step][i] += amount;
        if (*latest <= machine->room) machine->events[*latest - 1].amounts[i] += amount;
    }
    machine->totals[step][AMOUNTS]++;
}

int cost_run(Machine *machine) {
    f64 *r = machine->registers, lines[LINES] = {0};
    i64 scalar_from = 0;
    for (i64 at = 0; at < machine->length; machine->fuel--) {
        const Instruction *now = machine->code + at++;
        f64 a = r[now->from[0]], b = r[now->from[1]], *result = r + now->target;
        switch (now->opcode) {
            case MOVE: *result = a; break;
            case ADD: *result = a + b; break;
            case SUB: *result = a - b; break;
            case MUL: *result = a * b; break;
            case DIV: *result = b ? a / b : NAN; break;
            case TRUNC: *result = trunc(a); break;
            case FLOOR: *result = floor(a); break;
            case MIN: *result = a < b || a != a ? a : b; break;
            case MAX: *result = a > b || a != a ? a : b; break;
            case LESS: *result = isunordered(a, b) ? NAN : a < b; break;
            case EQUAL: *result = isunordered(a, b) ? NAN : a == b; break;
            case AND: case OR: case XOR: case SHIFT: case WRAP: *result = bitwise(now->opcode, a, b); break;
            case SELECT: *result = chosen(a, b, r[now->from[2]]); break;
            case OTHERWISE: *result = a == a ? a : b; break;
            case JUMP:
                if (machine->fuel < 0) return ENDLESS;
                at = now->target;
                break;
            case JUMP_UNLESS:
                if (a != a) return NEEDS_GUESSES;
                if (!a) at = now->target;
                break;
            case LOAD: *result = load(machine, a, b); break;
            case TOUCH: *result = touch(machine, lines, a); break;
            case TRAFFIC: note_traffic(machine, now->target, a, b, r[now->from[2]]); break;
            case EMIT: emit(machine, now, &scalar_from); break;
        }
    }
    return FINISHED;
}
