/* What the machine emits and the pipes consume. `simulation.py` mirrors these structures. */
#pragma once

#include "numerics.h"
#include "runtime.h"

#define AMOUNTS 4
#define PIPES 7
#define FLAGS 32

enum { WORK, SET_FLAG, WAIT_FLAG, BARRIER, SEND, RECEIVE };

/* One step of a schedule, as it ran once. */
typedef struct {
    i32 step, flag;
    f32 amounts[AMOUNTS];
} Event;
