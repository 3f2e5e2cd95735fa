/* converter IN OUT [early]: writes OUT by way of a temporary folder, refuses to overwrite it, and
 * removes IN, as compressors do. With "early", it creates a lock before it looks at IN. */
#include "script.h"

int main(int argc, char** argv) {
  char folder[4096], draft[4200], lock[4096];
  snprintf(folder, sizeof folder, "%s.d", argv[2]);
  snprintf(draft, sizeof draft, "%s/draft", folder);
  snprintf(lock, sizeof lock, "%s.lock", argv[2]);
  if (argc > 3 && open(lock, O_WRONLY | O_CREAT | O_EXCL, 0600) < 0) return 4;

  FILE* in = fopen(argv[1], "rb");
  if (in == NULL) return 2;
  if (access(argv[2], F_OK) == 0 || mkdir(folder, 0700) != 0) return 3;
  FILE* out = fopen(draft, "wx");
  for (int byte = getc(in); byte != EOF; byte = getc(in)) {
    if (byte == '!') return 1;
    if (byte >= 'a' && byte <= 'z') {
      putc(byte - 32, out);
    } else if (byte >= '0' && byte <= '9') {
      fprintf(out, "<%d>", byte);
    } else if (byte == '\n') {
      fflush(out);
    }
  }
  EXPECT(fclose(out) == 0 && rename(draft, argv[2]) == 0 && unlink(argv[1]) == 0);
  return 0;
}
