// Puts Braid's version above QEMU's own answer to --version. Fuzzers look for the same text in the
// file, to be sure that they can talk to this emulator.
#include <cerrno>
#include <cstdio>
#include <string_view>

namespace {

// The C library hands main's arguments to constructors too.
[[gnu::constructor]] void print_version(int argc, char** argv) {
  if (argc != 2 || argv[1] != std::string_view("--version")) return;
  std::printf("%s " BRAID_EMULATOR_STAMP "\n", program_invocation_short_name);
}

}  // namespace
