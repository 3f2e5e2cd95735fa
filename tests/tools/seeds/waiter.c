/* Does what the first byte of its input says. After any other byte it exits or, if VIEWER is set,
 * waits for ever. The input is the last argument, or else standard input. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned sum;

static void* take_lock(void* unused) {
  pthread_mutex_lock(&lock);
  return unused;
}

static void deadlock(void) {
  pthread_t other;
  pthread_mutex_lock(&lock);
  pthread_create(&other, NULL, take_lock, NULL);
  pthread_join(other, NULL);
}

int main(int argc, char** argv) {
  char data[64] = {0};
  if (getenv("LOCK_FILE")) lockf(creat("lock", 0600), F_LOCK, 0);
  const int size = read(argc > 1 ? open(argv[argc - 1], O_RDONLY) : 0, data, sizeof data);
  for (int index = 0; index < size; ++index) {
    if (data[index] == '+') sum += index;
  }
  if (getenv("SLEEP")) sleep(atoi(getenv("SLEEP")));
  if (getenv("NO_LOOPS") && (data[0] | 32) == 'l') return 0;
  switch (data[0]) {
    case 'c':
      *(volatile int*)0 = 1;
      break;
    case 'C':
      sleep(getenv("LATE") ? 8 : 2);
      *(volatile int*)8 = 1;
      break;
    case 'd':
      deadlock();
      break;
    case 'e':
      return 0;
    case 'f':
      return 1;
    case 'i':
      for (;;) pause();
    case 's':
      usleep(1500000);
      return 0;
    case 'S':
      sleep(8);
      return 0;
    case 'w':
      alarm(2);
      for (;;) poll(NULL, 0, -1);
    case 'l':
      for (int turn = 0; turn < 2000000; ++turn) sum += turn;
      break;
    case 'L':
      for (int turn = 0; turn < 60000000; ++turn) sum += turn;
      break;
  }
  while (getenv("VIEWER")) poll(NULL, 0, 20);
  return 0;
}
