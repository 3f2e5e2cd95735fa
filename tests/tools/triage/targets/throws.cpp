// Three exceptions that nothing catches and two heap errors, picked by the first byte of the input.
#include <cstdio>
#include <stdexcept>
#include <vector>

static volatile int sink;

extern "C" {

[[gnu::noipa]] void throws() { throw std::runtime_error("no"); }
[[gnu::noipa]] void indexes() { sink = std::vector<int>(3).at(sink + 5); }
[[gnu::noipa]] void allocates() {
  sink = *static_cast<char*>(operator new(~std::size_t{0} - sink));
}
}

extern "C" [[gnu::noipa]] void overruns_array() {
  volatile char* array = new char[10];
  array[10] = 1;
}

extern "C" [[gnu::noipa]] void uses_deleted() {
  struct alignas(64) Wide {
    int value = 0;
  };
  Wide* volatile object = new Wide;
  delete object;
  sink = object->value;
}

int main() {
  const int choice = std::getchar();
  if (choice == 't') throws();
  if (choice == 'i') indexes();
  if (choice == 'a') allocates();
  if (choice == 'o') overruns_array();
  if (choice == 'u') uses_deleted();
  return sink;
}
