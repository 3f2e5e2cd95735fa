/* Usage: relay INPUT. Workers that were started before the input was read race for its bytes, and
 * hand their sum to the first thread, which aborts on one value of it. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { workers = 3 };
static uint32_t words[workers], results[workers];
static int next, last_worker;
static sem_t ready, done;

static void* work(void* which) {
  sem_wait(&ready);
  const int index = __atomic_fetch_add(&next, 1, __ATOMIC_SEQ_CST);
  for (volatile uint32_t round = 0; round < (words[0] >> 8 * index & 0xff) * 500; ++round) {
    if (last_worker != index) last_worker = index;
  }
  results[index] = words[index] * 3 + 0x01020304;
  sem_post(&done);
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t thread;
  for (int index = 0; index < workers; ++index) pthread_create(&thread, NULL, work, NULL);
  usleep(1000);
  read(open(argv[1], O_RDONLY), words, sizeof words);
  for (int index = 0; index < workers; ++index) sem_post(&ready);
  for (int index = 0; index < workers; ++index) sem_wait(&done);
  if (results[1] == 0x7a5b3c1d) abort();
  return 0;
}
