// A harness that does what the first four bytes of its input say.
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;
static void* volatile kept;
static int armed;
static sem_t asked;
static sem_t answered;

static void* answer(void* unused) {
  while (sem_wait(&asked) == 0) sem_post(&answered);
  return unused;
}

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const char* start = getenv("AT_START") ? getenv("AT_START") : "";
  if (strcmp(start, "fail") == 0) {
    fprintf(stderr, "no licence for %s\n", (*argv)[*argc - 1]);
    exit(4);
  }
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  pthread_t thread;
  if (strcmp(start, "thread") == 0) pthread_create(&thread, NULL, answer, NULL);
  return 0;
}

__attribute__((noinline)) static int descend(int depth) {
  volatile char frame[256] = {1};
  return sink < 0 ? 0 : descend(depth + 1) + frame[depth % 256];
}

static void take_memory(size_t size) { memset(kept = malloc(size), 1, size); }

static void end_badly(const uint8_t* data, size_t size) {
  if (memcmp(data, "segv", 4) == 0) *(volatile int*)8 = 1;
  if (memcmp(data, "abrt", 4) == 0) abort();
  if (memcmp(data, "exit", 4) == 0) exit(3);
  if (memcmp(data, "quit", 4) == 0) _exit(0);
  if (memcmp(data, "kill", 4) == 0) raise(SIGKILL);
  if (memcmp(data, "deep", 4) == 0) sink = descend(0);
  if (memcmp(data, "over", 4) == 0) sink = ((volatile uint8_t*)(kept = malloc(size)))[size];
  if (memcmp(data, "past", 4) == 0) sink = data[size];
  if (memcmp(data, "junk", 4) == 0 && *(volatile int*)(kept = malloc(4)) == 0x7e57) sink = 0;
  if (getenv("LEAKS")) {
    if (memcmp(data, "leak", 4) == 0) kept = malloc(size), kept = NULL;
    static void* volatile cache[1000];
    static int cached;
    if (memcmp(data, "keep", 4) == 0 && cached < 1000) cache[cached++] = malloc(size);
    if (memcmp(data, "huge", 4) == 0) free(kept = malloc(1 << 30));
  }
  if (getenv("PAIRS")) {
    if (memcmp(data, "bye!", 4) == 0) sink = 2, _exit(0);
    if (memcmp(data, "kid1", 4) == 0 && fork() == 0) *(volatile int*)8 = 1;
    if (memcmp(data, "kid2", 4) == 0 && fork() == 0) *(volatile int*)16 = 1;
    if (memcmp(data, "kid3", 4) == 0 && fork() == 0) exit(1);
    wait(NULL);
  }
  if (memcmp(data, "kids", 4) == 0 && getenv("KIDS")) {
    if (fork() != 0) pause();
    for (;;) usleep(100);
  }
  if (memcmp(data, "wait", 4) == 0 && getenv("HANGS")) pause();
  if (memcmp(data, "spin", 4) == 0 && getenv("HANGS")) {
    while (sink == 0) sink = 0;
  }
  if (memcmp(data, "grow", 4) == 0) {
    for (;;) take_memory(1 << 20);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (getenv("LEAK")) take_memory(1 << 20);
  if (size == 0 && getenv("NOT_EMPTY")) abort();
  if (size < 4) return 0;
  end_badly(data, size);
  if (memcmp(data, "arm!", 4) == 0) armed = 1;
  if (memcmp(data, "fire", 4) == 0 && armed) abort();
  if (memcmp(data, "skip", 4) == 0) return -1;
  if (memcmp(data, "talk", 4) == 0) fputs("bad header\n", stderr);
  // Only once, and only when a test asks for it.
  if (memcmp(data, "boss", 4) == 0 && getenv("ONCE") && unlink(getenv("ONCE")) == 0) {
    kill(getppid(), SIGKILL);
    _exit(0);
  }
  if (getenv("AT_START")) {
    sem_post(&asked);
    sem_wait(&answered);
  }
  return 0;
}
