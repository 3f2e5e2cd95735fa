#include <braid/executors/fork_server/afl_program.hpp>

#include <cstring>

#include <braid/binary/elf/elf_file.hpp>
#include <braid/executors/containment/sandbox.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid {
namespace {

// EM_NONE unless it is an ELF file.
std::uint16_t cpu_of(const std::string& program) {
  return binary::ElfFile(program).header().e_machine;
}

}  // namespace

bool has_fork_server(const Target& target) {
  // A program in another root is not meant to run on this machine's libraries.
  if (target.command.empty() || !target.sysroot.empty()) return false;
  // Only the emulator can play the other end of a socket, or call a library.
  if (!target.socket.empty() || !target.calls.empty()) return false;
  const std::string program = executor_support::find_program(target);
  return cpu_of(program) == cpu_of("/proc/self/exe") && detail::afl_marks_in(program).fork_server &&
         (target.no_containment || !executor_support::needs_missing_supervisor());
}

detail::AflMarks detail::afl_marks_in(const std::string& program) {
  const binary::ElfFile file(program);
  const ByteView bytes = file.bytes();
  if (bytes.empty()) return {};
  const auto has_part = [&](std::string_view mark) {
    return memmem(bytes.data(), bytes.size(), mark.data(), mark.size()) != nullptr;
  };
  const auto has = [&](const char* mark) { return has_part({mark, std::strlen(mark) + 1}); };
  const bool shadow_memory =
      has("__asan_init") || has("__msan_init") || has("__tsan_init") || has("__lsan_init");
  return {.fork_server = has("__AFL_SHM_ID"),
          .persistent = has("##SIG_AFL_PERSISTENT##"),
          .deferred = has("##SIG_AFL_DEFER_FORKSRV##"),
          .sanitizer = shadow_memory || has_part("__ubsan_handle_"),
          .shadow_memory = shadow_memory,
          .rust = has_part("std/src/panicking.rs"),
          .loads_plugins = has("dlopen") || has("dlmopen")};
}

}  // namespace braid
