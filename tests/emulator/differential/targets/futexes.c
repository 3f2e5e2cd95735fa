/* Operations on bare futexes, and on the kinds of mutex that need the kernel's help. Linux wakes
 * threads of one priority in the order in which they came. */

#include <linux/futex.h>
#include <sys/syscall.h>

#include "interpreter.h"

#ifdef __USE_TIME_BITS64
#undef SYS_futex
#define SYS_futex SYS_futex_time64
#endif

static uint32_t words[2];
static pthread_mutex_t mutexes[3];
static __thread bool holds[COUNT(mutexes)];

/* The first is plain, the second robust, and the third also inherits priority. */
void set_up_futexes(void) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutex_init(&mutexes[0], &kind);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutexes[1], &kind);
  pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
  pthread_mutex_init(&mutexes[2], &kind);
}

/* A second futex, for the commands that have one, is always the other word. */
static long futex(unsigned word, int command, uint32_t value, uintptr_t second, uint32_t third) {
  return result(syscall(SYS_futex, &words[word], command | FUTEX_PRIVATE_FLAG, value, second,
                        &words[1 - word], third));
}

static void wait_on_word(void) {
  const unsigned word = pick(2), bits = pick(4);
  const uint32_t expected = words[word] + (pick(8) == 0);
  say(" futex_wait %u bits %u", word, bits);
  const int ms = pick_timeout();
  const bool by_date = bits != 0 && pick(2);
  const clockid_t clock = bits == 0 ? relative : by_date ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const int command = bits == 0 ? FUTEX_WAIT : FUTEX_WAIT_BITSET | by_date * FUTEX_CLOCK_REALTIME;
  if (futex(word, command, expected, (uintptr_t)timespec_of(ms, clock), bits) < 0 &&
      errno == ETIMEDOUT) {
    check_elapsed(ms);
  }
}

static void wake_word(void) {
  const unsigned word = pick(2), bits = pick(4), most = 1 + pick(3);
  say(" futex_wake %u bits %u most %u", word, bits, most);
  futex(word, bits == 0 ? FUTEX_WAKE : FUTEX_WAKE_BITSET, most, 0, bits);
}

static void requeue(void) {
  const unsigned word = pick(2), woken = pick(2), moved = pick(3);
  say(" futex_requeue %u wake %u move %u", word, woken, moved);
  futex(word, FUTEX_CMP_REQUEUE, woken, moved, words[word] + (pick(8) == 0));
}

static void wake_and_change(void) {
  const unsigned word = pick(2), change = pick(5), operand = pick(4), test = pick(6);
  const uint32_t encoded = FUTEX_OP(change, operand, test, pick(4));
  say(" futex_wake_op %u %x", word, encoded);
  futex(word, FUTEX_WAKE_OP, 1, 1, encoded);
  say(" leaves %u", words[1 - word]);
}

static void note_lock(unsigned mutex, int error) {
  errno = error;
  result(error != 0 ? -1 : 0);
  if (error == EOWNERDEAD) pthread_mutex_consistent(&mutexes[mutex]);
  holds[mutex] = error == 0 || error == EOWNERDEAD;
}

static void lock(void) {
  const unsigned mutex = pick(COUNT(mutexes));
  if (holds[mutex]) return;
  say(" lock %u", mutex);
  const int ms = pick_timeout();
  pthread_mutex_t* const it = &mutexes[mutex];
  note_lock(mutex, ms < 0    ? pthread_mutex_lock(it)
                   : ms == 0 ? pthread_mutex_trylock(it)
                             : pthread_mutex_timedlock(it, timespec_of(ms, CLOCK_REALTIME)));
}

static void unlock(void) {
  for (unsigned mutex = 0; mutex < COUNT(mutexes); ++mutex) {
    if (!holds[mutex]) continue;
    holds[mutex] = false;
    say(" unlock %u = %d", mutex, pthread_mutex_unlock(&mutexes[mutex]));
  }
}

const struct Operation futex_operations[] = {
    {wait_on_word, 4, by_worker}, {wake_word, 4},         {requeue, 2}, {wake_and_change, 2},
    {lock, 4, by_worker},         {unlock, 6, by_worker}, {0},
};
