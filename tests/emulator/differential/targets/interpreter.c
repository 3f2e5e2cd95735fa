/* Runs a program of system calls on several threads, and writes a transcript to standard error.
 *
 *   interpreter native|emulated all|objects STEP... < more steps
 *
 * A step is any 64-bit number, which chooses an operation, its thread and its arguments. The steps
 * in the arguments come before the first use of the input, and so before the snapshot. With
 * `objects` they make pipes, sockets and the like, and the later steps do nothing but use those.
 *
 * The first thread is the director, and the others are workers. The director hands out one step at
 * a time, and then lets the process settle: it waits until every worker sleeps, either between
 * steps or in a call that a later step may release. Operations avoid whatever Linux leaves to
 * chance, such as which of two readers gets a byte. So a program has only one right transcript. */

#include "interpreter.h"

#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>

static struct Thread {
  sem_t has_step;
  void (*volatile operation)(void); /* Null between steps. */
  volatile bool waits_briefly;
  volatile pid_t id;
  uint64_t choices;
  struct timespec began;
  char said[512];
} threads[thread_count];

__thread unsigned self;
pthread_t handles[thread_count];
bool has_read_input;

static bool native, only_objects;
static char transcript[1 << 16];
static unsigned step_count;

unsigned pick(unsigned bound) {
  const unsigned choice = threads[self].choices % bound;
  threads[self].choices /= bound;
  return choice;
}

void say(const char* format, ...) {
  char* said = threads[self].said;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(said + strlen(said), sizeof threads->said - strlen(said), format, arguments);
  va_end(arguments);
}

long result(long value) {
  /* A datagram socket whose peer has gone gives one error the first time, and then another. */
  if (value < 0 && errno == ECONNREFUSED) errno = ENOTCONN;
  value < 0 ? say(" = %s", strerrorname_np(errno)) : say(" = %ld", value);
  return value;
}

int pick_timeout(void) {
  const int ms = ONE_OF(-1, -1, 0, brief_ms, long_ms);
  threads[self].waits_briefly = ms == 0 || ms == brief_ms;
  clock_gettime(CLOCK_MONOTONIC, &threads[self].began);
  say(" timeout %d", ms);
  return ms;
}

void check_elapsed(int ms) {
  const struct timespec began = threads[self].began;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if ((now.tv_sec - began.tv_sec) * 1000000000LL + now.tv_nsec - began.tv_nsec < ms * 1000000LL) {
    say(" too early");
  }
}

struct timespec* timespec_of(int ms, clockid_t clock) {
  static __thread struct timespec time;
  if (ms < 0) return NULL;
  time = (struct timespec){0};
  if (clock != relative) clock_gettime(clock, &time);
  const long nanoseconds = time.tv_nsec + ms % 1000 * 1000000;
  time.tv_sec += ms / 1000 + nanoseconds / 1000000000;
  time.tv_nsec = nanoseconds % 1000000000;
  return &time;
}

static void sleep_through_signals(int microseconds) {
  while (usleep(microseconds) != 0) continue;
}

void outlast_brief_timers(void) { sleep_through_signals(2000 * brief_ms); }

pthread_t start_thread(void* (*run)(void*), void* argument) {
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&thread, NULL, run, argument) != 0) abort();
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return thread;
}

/* Settling. */

/* High, so that they do not change which descriptors the program gets. */
static int status_file_of(unsigned worker) { return 200 + worker; }

/* How often the workers have gone to sleep, or -1 if one is awake. */
static long count_sleeps(void) {
  static const char label[] = "\nvoluntary_ctxt_switches:";
  long sleeps = 0;
  for (unsigned worker = 1; worker < thread_count; ++worker) {
    char status[8192] = "";
    if (pread(status_file_of(worker), status, sizeof status - 1, 0) <= 0) abort();
    if (strstr(status, "State:\tS") == NULL) return -1;
    sleeps += atol(strstr(status, label) + strlen(label));
  }
  return sleeps;
}

/* Virtual time passes quickly only once every thread waits, so there a sleep is proof enough. */
static void wait_until_workers_sleep(void) {
  if (!native) return sleep_through_signals(5000);
  for (long sleeps; (sleeps = count_sleeps()) < 0 || sleeps != count_sleeps();) usleep(20);
}

static bool any_waits_briefly(void) {
  for (unsigned worker = 1; worker < thread_count; ++worker) {
    if (threads[worker].waits_briefly) return true;
  }
  return false;
}

static void settle(void) {
  wait_until_workers_sleep();
  if (!any_waits_briefly()) return;
  while (any_waits_briefly()) outlast_brief_timers();
  wait_until_workers_sleep();
}

/* Threads. */

static void leave(void) { say(" exit"); }

static void* work(void* index) {
  self = (uintptr_t)index;
  struct Thread* thread = &threads[self];
  unblock_own_signals();
  thread->id = gettid();
  for (;;) {
    while (sem_wait(&thread->has_step) != 0) continue;
    thread->operation();
    const bool leaves = thread->operation == leave;
    thread->waits_briefly = false;
    thread->operation = NULL;
    if (leaves) return NULL;
  }
}

static void start_worker(unsigned worker) {
  threads[worker].id = 0;
  sem_init(&threads[worker].has_step, 0, 0);
  handles[worker] = start_thread(work, (void*)(uintptr_t)worker);
  if (!native) return;
  while (threads[worker].id == 0) usleep(20);
  char path[64];
  sprintf(path, "/proc/self/task/%d/status", threads[worker].id);
  const int fd = open(path, O_RDONLY);
  dup2(fd, status_file_of(worker));
  close(fd);
}

static void doze(void) {
  say(" clock_nanosleep");
  int ms = pick_timeout();
  if (ms < 0) ms = long_ms;
  const clockid_t clock = ONE_OF(CLOCK_MONOTONIC, CLOCK_REALTIME);
  const int flags = ONE_OF(0, TIMER_ABSTIME);
  struct timespec left = {0};
  errno = clock_nanosleep(clock, flags, timespec_of(ms, flags != 0 ? clock : relative), &left);
  result(errno != 0 ? -1 : 0) == 0 ? check_elapsed(ms) : say(" left %d", roughly(left.tv_sec));
}

static const struct Operation thread_operations[] = {
    {leave, 2, by_worker}, {doze, 1, by_worker}, {0}};

/* Steps. */

static const struct Operation* pick_operation(void) {
  const struct Operation* lists[] = {descriptor_operations, futex_operations, mapping_operations,
                                     signal_operations, thread_operations};
  if (only_objects) lists[0] = has_read_input ? using_operations : making_operations;
  const struct Operation* weighted[512];
  unsigned count = 0;
  for (unsigned list = 0; list < (only_objects ? 1 : COUNT(lists)); ++list) {
    for (const struct Operation* each = lists[list]; each->run != NULL; ++each) {
      for (unsigned copy = 0; copy < each->weight; ++copy) weighted[count++] = each;
    }
  }
  return weighted[pick(count)];
}

/* The step is left out if it needs a worker and all are blocked. */
static void begin_step(uint64_t number) {
  ++step_count;
  threads[director].choices = number;
  const struct Operation* operation = pick_operation();
  const unsigned first = pick(thread_count);
  for (unsigned offset = 0; offset < thread_count; ++offset) {
    const unsigned index =
        operation->by == by_director ? director : (first + offset) % thread_count;
    struct Thread* thread = &threads[index];
    if (thread->operation != NULL || (index == director && operation->by == by_worker)) continue;
    if (index == director) return operation->run();
    thread->choices = threads[director].choices;
    thread->operation = operation->run;
    sem_post(&thread->has_step);
    if (operation->run != leave) return;
    pthread_join(handles[index], NULL);
    return start_worker(index);
  }
}

/* A call that blocks shows its result under the later step that releases it. */
static void end_step(void) {
  settle();
  for (unsigned index = 0; index < thread_count; ++index) {
    char* said = threads[index].said;
    if (*said == '\0') continue;
    sprintf(strchr(transcript, '\0'), "%u t%u%s\n", step_count, index, said);
    *said = '\0';
  }
  if (!has_read_input) return;
  fputs(transcript, stderr);
  *transcript = '\0';
}

/* On one CPU, and with no preemption by a thread that it wakes, a call has all its effects before
 * another thread sees any. */
static void set_up_natively(void) {
  cpu_set_t one = {0};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
  closefrom(3);
}

int main(int count, char** arguments) {
  native = strcmp(arguments[1], "native") == 0;
  only_objects = strcmp(arguments[2], "objects") == 0;
  if (native) set_up_natively();
  handles[director] = pthread_self();
  set_up_futexes();
  set_up_mappings();
  set_up_signals();
  for (unsigned worker = 1; worker < thread_count; ++worker) start_worker(worker);

  /* The last of these steps is still under way when the snapshot is taken. */
  for (int index = 3; index < count; ++index) {
    end_step();
    begin_step(strtoull(arguments[index], NULL, 10));
  }
  static char input[1 << 14];
  fread(input, 1, sizeof input - 1, stdin);
  end_step();
  has_read_input = true;
  for (char* word = strtok(input, " \n"); word != NULL; word = strtok(NULL, " \n")) {
    begin_step(strtoull(word, NULL, 10));
    end_step();
  }
  _exit(0);
}
