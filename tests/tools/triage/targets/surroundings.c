/* Crashes on an input that starts with '!', but only if its surroundings are as its arguments say:
 *
 *   surroundings CHECK... SOURCE
 *
 * A check is env:NAME=VALUE, name:ARGV0, has:PATH, suffix:TEXT (of the file) or remove (the file).
 * The source is "-", "in=PATH", or else the input itself. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char** environ;

static const char* after(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static int has_variable(const char* assignment) {
  for (char** each = environ; *each != NULL; ++each) {
    if (strcmp(*each, assignment) == 0) return 1;
  }
  return 0;
}

int main(int argc, char** argv) {
  const char* source = argv[argc - 1];
  const char* path = after(source, "in=");
  char first = *source;
  if (path != NULL || strcmp(source, "-") == 0) read(path ? open(path, O_RDONLY) : 0, &first, 1);
  for (int index = 1; index < argc - 1; ++index) {
    const char* wanted;
    if ((wanted = after(argv[index], "env:")) && !has_variable(wanted)) return 1;
    if ((wanted = after(argv[index], "name:")) && strcmp(argv[0], wanted) != 0) return 2;
    if ((wanted = after(argv[index], "has:")) && access(wanted, F_OK) != 0) return 3;
    if ((wanted = after(argv[index], "suffix:")) && !strstr(path, wanted)) return 4;
    if (strcmp(argv[index], "remove") == 0) unlink(path);
  }
  if (first == '!') *(volatile int*)8 = 0;
  return 0;
}
