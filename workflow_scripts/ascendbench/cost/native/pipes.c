/* Times the events of a program's cores, and finds the chain of them that decides when it ends.

   The scalar unit issues every event in order. Each other pipe takes its own in order, as soon as it is free and
   its flags have come. A result is ready some time after the pipe is free again. */

#include "machine.h"

#define SCALAR 0
#define ALL PIPES

typedef struct {
    i32 action, pipe, partner;
    f32 cycles[AMOUNTS + 1]; /* for a unit of each amount, and then the latency */
} Price;

/* A moment, and the event that led to it: its index plus one, negated if its latency counts too. */
typedef struct {
    f64 time;
    i64 cause;
} Moment;

/* An event's course. One that is never reached keeps an `end` of zero. */
typedef struct {
    f64 start, end;
    i64 cause, next; /* `next` chains the messages that wait under one flag */
} Course;

typedef struct {
    i64 at, end;
    Moment free[PIPES], ready[PIPES], flags[PIPES][PIPES][FLAGS];
    i64 first[FLAGS], last[FLAGS];
} Core;

typedef struct {
    const Event *events;
    const Price *prices;
    Course *courses;
} Program;

INLINE Moment later(Moment a, Moment b) { return b.time > a.time ? b : a; }

INLINE Moment after(const Program *program, i64 index) {
    f32 latency = program->prices[program->events[index].step].cycles[AMOUNTS];
    return (Moment){program->courses[index].end + latency, -index - 1};
}

static Moment drained(const Core *core, int pipe) {
    Moment moment = core->free[SCALAR];
    for (int p = 0; p < PIPES; p++)
        if (pipe == p || pipe == ALL) moment = later(moment, later(core->free[p], core->ready[p]));
    return moment;
}

/* Returns whether it got anywhere. With `force`, a message that has not come is taken to be there. */
static int advance(const Program *program, Core *core, Core *other, int force) {
    i64 from = core->at;
    for (; core->at < core->end; core->at++) {
        const Event *event = program->events + core->at;
        const Price *price = program->prices + event->step;
        Course *course = program->courses + core->at;
        int pipe = price->pipe % ALL, partner = price->partner % ALL;
        Moment start = later(core->free[SCALAR], core->free[pipe]);
        f64 cycles = 0;
        if (price->action == WORK) {
            for (int i = 0; i < AMOUNTS; i++) cycles += price->cycles[i] * event->amounts[i];
        } else if (price->action == WAIT_FLAG) {
            start = later(start, core->flags[partner][pipe][event->flag]);
        } else if (price->action != RECEIVE) {
            start = drained(core, price->pipe);
        } else if (core->first[event->flag]) {
            i64 message = core->first[event->flag] - 1;
            start = later(start, after(program, message));
            core->first[event->flag] = program->courses[message].next;
        } else if (force) {
            force = 0;
        } else {
            break;
        }
        *course = (Course){start.time, start.time + cycles, start.cause};
        if (price->action == SET_FLAG) {
            core->flags[pipe][partner][event->flag] = after(program, core->at);
        } else if (price->action == SEND) {
            if (other->first[event->flag]) program->courses[other->last[event->flag] - 1].next = core->at + 1;
            else other->first[event->flag] = core->at + 1;
            other->last[event->flag] = core->at + 1;
        } else {
            core->free[pipe] = (Moment){course->end, core->at + 1};
            if (price->action == WORK) core->ready[pipe] = later(core->ready[pipe], after(program, core->at));
        }
    }
    return core->at > from;
}

/* The first core's events end at `middle`, and the second's at `count`. If a list was cut short, the timing stops
   where the other core needs more of it. `critical` gets, for each step, its amounts and latencies on the chain. */
f64 cost_time(const Event *events, i64 middle, i64 count, int is_cut, const Price *prices, Course *courses,
              f64 (*critical)[AMOUNTS + 1]) {
    Program program = {events, prices, courses};
    Core cores[2] = {{0, middle}, {middle, count}};
    for (;;) {
        if (advance(&program, cores, cores + 1, 0) | advance(&program, cores + 1, cores, 0)) continue;
        /* What is left waits for other programs, at a barrier. */
        if (is_cut || !(advance(&program, cores, cores + 1, 1) || advance(&program, cores + 1, cores, 1))) break;
    }
    Moment end = later(drained(cores, ALL), drained(cores + 1, ALL));
    for (i64 cause = end.cause; cause;) {
        i64 index = (cause < 0 ? -cause : cause) - 1;
        for (int i = 0; i < AMOUNTS; i++) critical[events[index].step][i] += events[index].amounts[i];
        critical[events[index].step][AMOUNTS] += cause < 0;
        cause = courses[index].cause;
    }
    return end.time;
}
