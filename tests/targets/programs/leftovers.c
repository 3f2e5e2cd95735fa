/* leftovers IN WHAT: sets something up before it reads its input, or changes the file "old". It
 * exits with 0 only if nothing is left of an earlier run. */
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "script.h"

static void write_file(const char* name) { EXPECT(write(creat(name, 0600), "new", 3) == 3); }

int main(int argc, char** argv) {
  int ends[2] = {-1, -1};
  char text[16] = {0};
  struct stat before, after;
  const struct sockaddr_un address = {AF_UNIX, "socket"};
  strcpy(wanted, argv[2]);

  if (asked("pipe")) pipe(ends), write(ends[1], "x", 1);
  if (asked("popen")) EXPECT(fread(text, 1, sizeof text, popen("echo hi", "r")) == 3);
  if (asked("eventfd")) ends[0] = eventfd(1, EFD_NONBLOCK);
  if (asked("memfd")) ends[0] = memfd_create("data", 0);
  if (asked("log")) ends[1] = open("log", O_WRONLY | O_CREAT | O_APPEND, 0600), sleep(5);
  if (asked("lock")) ends[0] = open("old", O_RDONLY);
  if (asked("no-files")) setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});

  const int input = open(argv[1], O_RDONLY);
  EXPECT(fstat(input, &before) == 0 && (before.st_mode & 0111) == 0);
  EXPECT(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, input, 0) != MAP_FAILED);
  EXPECT(fstat(input, &after) == 0 && after.st_mtime == before.st_mtime &&
         fchmod(input, 0755) == 0);
  EXPECT(read(open("old", O_RDONLY), text, 4) == 4 && strncmp(text, "kept", 4) == 0);

  if (asked("pipe"))
    close(ends[1]), EXPECT(read(ends[0], text, 9) == 1 && read(ends[0], text, 9) == 0);
  if (asked("eventfd")) EXPECT(read(ends[0], text, 8) == 8);
  if (asked("memfd")) EXPECT(lseek(ends[0], 0, SEEK_END) == 0 && write(ends[0], "x", 1) == 1);
  if (asked("log")) EXPECT(write(ends[1], "line\n", 5) == 5);
  if (asked("lock")) {
    const int other = open("old", O_RDONLY);
    EXPECT(flock(other, LOCK_EX | LOCK_NB) == 0 && close(other) == 0 &&
           flock(ends[0], LOCK_SH) == 0);
  }
  if (asked("bind"))
    EXPECT(bind(socket(AF_UNIX, SOCK_STREAM, 0), (void*)&address, sizeof address) == 0);
  if (asked("remove")) EXPECT(unlink("old") == 0 && access("old", F_OK) < 0);
  if (asked("recreate")) unlink("old"), write_file("old");
  if (asked("rename-over")) write_file("draft"), EXPECT(rename("draft", "./old") == 0);
  if (asked("back-up")) rename("old", "backup"), write_file("old"), EXPECT(unlink("backup") == 0);
  if (asked("own-folder")) {
    mkdir("folder", 0700), write_file("folder/a"), rename("folder/a", "folder/b");
    EXPECT(unlink("./folder/b") == 0 && rmdir("folder") == 0);
  }
  return 0;
}
