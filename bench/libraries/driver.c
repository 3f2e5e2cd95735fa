// The drivers that bench/libraries.py compares --call with, as a careful user would write them:
// the set-up comes before the input is read. They declare what they call, so that only the
// libraries need be installed.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char* data;
static size_t size;

static inline void read_input(const char* path) {
  struct stat status;
  const int file = open(path, O_RDONLY);
  if (fstat(file, &status) != 0) exit(2);
  size = status.st_size;
  data = malloc(size);
  if (read(file, data, size) != status.st_size) exit(2);
  close(file);
}

#if defined(LIBXML2)
void xmlInitParser(void);
void* xmlReadMemory(const char* data, int size, const char* url, const char* encoding, int options);
void xmlFreeDoc(void* doc);

static void run(const char* path) {
  xmlInitParser();
  read_input(path);
  void* doc = xmlReadMemory(data, size, NULL, NULL, 0);
  if (doc != NULL) xmlFreeDoc(doc);
}

#elif defined(LIBYAML)
int yaml_parser_initialize(void* parser);
void yaml_parser_set_input_string(void* parser, const char* data, size_t size);
int yaml_parser_load(void* parser, void* document);

static void run(const char* path) {
  long parser[128];
  long document[32];
  yaml_parser_initialize(parser);
  read_input(path);
  yaml_parser_set_input_string(parser, data, size);
  yaml_parser_load(parser, document);
}

#elif defined(LIBFREETYPE)
int FT_Init_FreeType(void** library);
int FT_New_Memory_Face(void* library, const char* data, long size, long index, void** face);
int FT_Load_Glyph(void* face, unsigned index, int flags);
int FT_Done_Face(void* face);

static void run(const char* path) {
  void* library;
  void* face;
  FT_Init_FreeType(&library);
  read_input(path);
  if (FT_New_Memory_Face(library, data, size, 0, &face) != 0) return;
  FT_Load_Glyph(face, 1, 1);
  FT_Done_Face(face);
}

#elif defined(LIBARCHIVE)
void* archive_read_new(void);
int archive_read_support_format_all(void* archive);
int archive_read_open_memory(void* archive, const void* data, size_t size);
int archive_read_next_header(void* archive, void** entry);

static void run(const char* path) {
  void* entry;
  void* archive = archive_read_new();
  archive_read_support_format_all(archive);
  read_input(path);
  if (archive_read_open_memory(archive, data, size) == 0) archive_read_next_header(archive, &entry);
}

#elif defined(LIBPCAP)
void* pcap_open_offline(const char* path, char* error);
const unsigned char* pcap_next(void* capture, void* header);
void pcap_close(void* capture);

static void run(const char* path) {
  char error[256];
  long header[4];
  void* capture = pcap_open_offline(path, error);
  if (capture == NULL) return;
  pcap_next(capture, header);
  pcap_close(capture);
}
#endif

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  run(argv[1]);
  return 0;
}
