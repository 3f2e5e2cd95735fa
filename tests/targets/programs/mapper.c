/* Maps, unmaps and resizes memory as its input says, some of it from before the input was read, and
 * checks all the while that each block holds what was put there. */
#include "script.h"

static struct {
  char* start;
  size_t size;
} blocks[8];

static void allocate(int index, size_t pages) {
  blocks[index].start = map_pages(pages, PROT_READ | PROT_WRITE);
  blocks[index].size = pages * 4096;
  EXPECT(blocks[index].start[0] == 0 && blocks[index].start[pages * 4096 - 1] == 0);
  blocks[index].start[0] = blocks[index].start[pages * 4096 - 1] = (char)(index + 1);
}

int main(int argc, char** argv) {
  for (int index = 0; index < 8; ++index) allocate(index, 2);
  read_wish(argv[1]);
  for (const unsigned char* step = (unsigned char*)wanted; step[0] && step[1]; step += 2) {
    const int index = step[0] % 8;
    const size_t pages = step[1] < 250 ? step[1] % 16 + 1 : 600;
    EXPECT(blocks[index].start[0] == index + 1);
    if (step[0] & 8) {
      munmap(blocks[index].start, blocks[index].size);
      allocate(index, pages);
    } else if (step[0] & 16) {
      blocks[index].start =
          mremap(blocks[index].start, blocks[index].size, pages * 4096, MREMAP_MAYMOVE);
      blocks[index].size = pages * 4096;
    } else {
      char* added = sbrk((long)pages * 4096);
      EXPECT(added[pages * 4096 - 1]++ == 0);
    }
  }
  return 0;
}
