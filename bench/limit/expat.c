// Parses XML with namespaces and entities.
#include <expat.h>

#include "driver.h"

static void open_element(void* depth, const char* name, const char** attributes) {
  (void)name;
  (void)attributes;
  ++*(int*)depth;
}

static void close_element(void* depth, const char* name) {
  (void)name;
  --*(int*)depth;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  int depth = 0;
  XML_Parser parser = XML_ParserCreateNS(NULL, ' ');
  XML_SetHashSalt(parser, 1);  // Otherwise the native loop makes a system call for each input.
  XML_SetUserData(parser, &depth);
  XML_SetElementHandler(parser, open_element, close_element);
  XML_Parse(parser, (const char*)data, (int)size, XML_TRUE);
  XML_ParserFree(parser);
  return 0;
}
