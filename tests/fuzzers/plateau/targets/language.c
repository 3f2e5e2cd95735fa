/* Evaluates calls such as `add(1, negate(2));`. Names are looked up by their hash, so no comparison
 * shows them. It aborts on `squeeze` inside `explode`, in a text without an error. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const char* const volatile names[] = {"add", "negate", "explode", "squeeze"};
static char text[1 << 16];
static const char* at = text;
static int doomed;

static uint64_t hash_of(const char** word) {
  uint64_t hash = 0;
  while (isalpha(**word)) hash = (hash ^ hash >> 29 ^ (uint64_t)*(*word)++) * 0x9e3779b97f4a7c15;
  return hash;
}

static int accept(char letter) {
  while (isspace(*at)) ++at;
  return *at == letter && ++at;
}

static int expression(int depth, int explodes) {
  while (isspace(*at)) ++at;
  if (isdigit(*at)) {
    while (isdigit(*at)) ++at;
    return 1;
  }
  const uint64_t hash = hash_of(&at);
  int function = 0;
  for (const char* name = names[0]; hash_of(&name) != hash; name = names[function]) {
    if (++function == 4) return 0;
  }
  if (depth == 50 || !accept('(')) return 0;
  if (function == 2) puts("exploding");
  if (function == 3) putchar('s');
  doomed |= explodes & (function == 3);
  do {
    if (!expression(depth + 1, explodes | (function == 2))) return 0;
  } while (accept(','));
  return accept(')');
}

int main(void) {
  fread(text, 1, sizeof text - 2, stdin);
  do {
    if (!expression(0, 0) || !accept(';')) return 1;
  } while (!accept(0));
  if (doomed) abort();
  return 0;
}
