/* Changes a file in one way, and looks at it in another. Its working directory has the files "old"
 * and "folder/inner/file", which both hold "old". */
#include <dirent.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include "script.h"

static int holds(int fd, const char* expected) {
  char text[64] = "";
  return read(fd, text, sizeof text - 1) >= 0 && strcmp(text, expected) == 0;
}

static int file_holds(const char* name, const char* text) {
  return holds(open(name, O_RDONLY), text);
}

static int count_names(const char* folder) {
  struct dirent** names;
  return scandir(folder, &names, NULL, NULL) - 2;
}

static void read_log_back(FILE* log) {
  struct stat status;
  EXPECT(fputs("run", log) >= 0 && fflush(log) == 0 && ftell(log) == 9);
  EXPECT(fstat(fileno(log), &status) == 0 && status.st_size == 9);
  EXPECT(file_holds("log", "start,run"));
  EXPECT(fputs("!", log) >= 0 && fclose(log) == 0 && file_holds("./log", "start,run!"));
}

static void watch_write(int early) {
  const int late = open("old", O_RDONLY), twin = dup(late);
  const char* mapped = mmap(NULL, 3, PROT_READ, MAP_SHARED, late, 0);
  EXPECT(lseek(late, 1, SEEK_SET) == 1 && write(open("old", O_WRONLY), "newer", 5) == 5);
  EXPECT(holds(early, "newer") && holds(late, "ewer") && holds(twin, "") && mapped[0] == 'n');
}

static void move_folder(void) {
  const int file = open("folder/inner/file", O_RDONLY), top = open(".", O_RDONLY);
  EXPECT(rmdir("folder") < 0 && errno == ENOTEMPTY && count_names("folder") == 1);
  EXPECT(chdir("folder/inner") == 0 && renameat(top, "folder", top, "moved") == 0);
  EXPECT(file_holds("file", "old") && fchdir(top) == 0 && access("folder", F_OK) < 0);
  EXPECT(write(open("moved/inner/file", O_WRONLY), "new", 3) == 3 && holds(file, "new"));
  EXPECT(mkdir("folder", 0700) == 0 && count_names("folder") == 0);
  EXPECT(rename("moved/inner", "folder") == 0 && count_names("folder") == 1);
  EXPECT(file_holds("folder/file", "new") && access("folder/inner", F_OK) < 0);
}

static void remove_folder(void) {
  const int before = count_names(".");
  EXPECT(unlink("folder/inner/file") == 0 && rmdir("folder/inner") == 0 && rmdir("folder") == 0);
  EXPECT(count_names(".") == before - 1 && rename("missing", "other") < 0 && errno == ENOENT);
}

static void compare_times(const char* input) {
  struct stat before, after, by_name;
  const int fd = open(input, O_RDONLY);
  EXPECT(fstat(fd, &before) == 0 && flock(fd, LOCK_EX) == 0 && holds(fd, wanted));
  EXPECT(fstat(fd, &after) == 0 && stat(input, &by_name) == 0);
  EXPECT(after.st_ctime == before.st_ctime && after.st_ctim.tv_nsec == before.st_ctim.tv_nsec);
  EXPECT(by_name.st_ctime == before.st_ctime && by_name.st_mtime == before.st_mtime);
}

static void change_descriptors(int early) {
  struct flock lock = {.l_type = F_WRLCK};
  EXPECT(fcntl(open("old", O_RDONLY), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK);
  EXPECT(fcntl(early, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
  for (int fd = 0; fd < 3; ++fd) EXPECT((fcntl(fd, F_GETFL) & O_NONBLOCK) == 0);
  for (int fd = 0; fd < 3; ++fd) EXPECT(ioctl(fd, FIONBIO, &(int){1}) == 0);
}

int main(int argc, char** argv) {
  const int early = open("old", O_RDONLY);
  FILE* log = fopen("log", "a");
  EXPECT(fputs("start,", log) >= 0 && fflush(log) == 0);
  read_wish(argv[1]);
  if (asked("log")) EXPECT(fputs("unread", log) >= 0);
  if (asked("read-log")) read_log_back(log);
  if (asked("remove-log")) EXPECT(unlink("log") == 0);
  if (asked("watch-write")) watch_write(early);
  if (asked("move-folder")) move_folder();
  if (asked("remove-folder")) remove_folder();
  if (asked("times")) compare_times(argv[1]);
  if (asked("descriptors")) change_descriptors(early);
  return 0;
}
