/* A hash of bytes 8 to 23 that a large library computes, which has many stuck branches itself. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  unsigned char* (*sha256)(const void*, size_t, unsigned char*) =
      dlsym(dlopen("libcrypto.so.3", RTLD_NOW), "SHA256");
  unsigned char input[64];
  unsigned char digest[32];
  if (fread(input, 1, sizeof input, fopen(argv[1], "rb")) < 32) return 1;
  sha256(input + 8, 16, digest);
  if (memcmp(digest, "thirty-two bytes that never come", sizeof digest) == 0) abort();
  return 0;
}
