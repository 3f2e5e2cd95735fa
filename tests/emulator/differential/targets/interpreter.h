/* What the interpreter's operations share. See interpreter.c. */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(...) ((const int[]){__VA_ARGS__}[pick(COUNT(((const int[]){__VA_ARGS__})))])

enum { thread_count = 4, director = 0 };

struct Operation {
  void (*run)(void);
  unsigned weight;
  enum { by_anyone, by_worker, by_director } by; /* The director must never stay blocked. */
};

/* Each list ends with an empty entry. */
extern const struct Operation descriptor_operations[], futex_operations[], mapping_operations[],
    signal_operations[];
/* Only for pipes, sockets and the like: one list makes them, and the other just uses them. */
extern const struct Operation making_operations[], using_operations[];

void set_up_futexes(void), set_up_mappings(void), set_up_signals(void);
void unblock_own_signals(void);

extern __thread unsigned self;
extern pthread_t handles[thread_count];
extern bool has_read_input;

/* Takes a choice below `bound` out of the step's number. */
unsigned pick(unsigned bound);

/* These add to the transcript. `result` shows a call's result or errno, and returns the result. */
void say(const char* format, ...) __attribute__((format(printf, 1, 2)));
long result(long value);

/* A time is so brief that the step waits for it, or so long that the program never sees its end. */
enum { brief_ms = 1, long_ms = 1000 * 1000 };

/* Zero, brief or long, or -1 for none. After a timeout, `check_elapsed` says if it came early. */
int pick_timeout(void);
void check_elapsed(int ms);

/* Null for -1. It is a time on `clock`, unless that is `relative`. */
enum { relative = -1 };
struct timespec* timespec_of(int ms, clockid_t clock);

/* Lets a brief timer expire. */
void outlast_brief_timers(void);

/* What is left of a long time, so roughly that it is the same in every run. */
static inline int roughly(time_t seconds) { return (int)((seconds + 250) / 500 * 500); }

/* A mask for the length of one call, or null. */
const sigset_t* pick_mask(void);

/* The thread starts with every signal blocked. */
pthread_t start_thread(void* (*run)(void*), void* argument);
