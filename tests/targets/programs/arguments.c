/* arguments VERB PATH: does that to the file, and exits with 0 if it worked. The verb "show" prints
 * the path and then standard input. */
#include "script.h"

/* With EARLY set, it looks at its input before the entry point, as a library's constructor may. */
static void before_entry(int argc, char** argv, char** variables) {
  struct stat status;
  for (; *variables != NULL; ++variables) {
    if (strncmp(*variables, "EARLY=", 6) == 0) fstat(0, &status);
  }
}
__attribute__((used, section(".preinit_array"))) static void* const constructor = before_entry;

int main(int argc, char** argv) {
  char scratch[4096];
  const char* path = argv[2];
  if (argc != 3) return 2;
  if (strcmp(path, "scratch") == 0) path = strcat(strcpy(scratch, getenv("TMPDIR")), "/file");
  strcpy(wanted, argv[1]);
  if (asked("write"))
    return open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600) < 0 || chmod(path, 0400) < 0;
  if (asked("remove")) return unlink(path) < 0;
  if (asked("truncate")) return truncate(path, 0) < 0;
  if (asked("chmod")) return chmod(path, 0) < 0;
  if (asked("fchmod")) return fchmod(open(path, O_RDONLY), 0) < 0;
  if (asked("touch")) return utimensat(AT_FDCWD, path, NULL, 0) < 0;
  if (asked("show")) return printf("[%s] [%s]\n", path, fgets(scratch, sizeof scratch, stdin)) < 0;
  return 3;
}
