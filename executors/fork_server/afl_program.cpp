#include <braid/executors/fork_server/afl_program.hpp>

#include <elf.h>
#include <fcntl.h>

#include <cstring>

#include <braid/base/files.hpp>
#include <braid/executors/containment/sandbox.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid {
namespace {

// Of an ELF file; otherwise EM_NONE.
std::uint16_t cpu_of(const std::string& program) {
  const UniqueFd file(open(program.c_str(), O_RDONLY | O_CLOEXEC));
  Elf32_Ehdr header{};  // The same as the 64-bit one, as far as the CPU.
  const bool is_elf = read(file.get(), &header, sizeof header) == sizeof header &&
                      std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  return is_elf ? header.e_machine : EM_NONE;
}

}  // namespace

bool has_fork_server(const Target& target) {
  // A program in another root is not meant to run on this machine's libraries.
  if (target.command.empty() || !target.sysroot.empty()) return false;
  const std::string program = executor_support::find_program(target);
  return cpu_of(program) == cpu_of("/proc/self/exe") && detail::afl_marks_in(program).fork_server &&
         (target.no_containment || !executor_support::needs_missing_supervisor());
}

detail::AflMarks detail::afl_marks_in(const std::string& program) {
  constexpr off_t stride = 1 << 20;
  constexpr std::size_t overlap = 64;  // Longer than any mark.
  const UniqueFd file(open(program.c_str(), O_RDONLY | O_CLOEXEC));
  Bytes chunk(stride + overlap);
  AflMarks marks;
  for (off_t offset = 0;; offset += stride) {
    const ssize_t size = pread(file.get(), chunk.data(), chunk.size(), offset);
    if (size <= 0) return marks;
    const auto has_part = [&](std::string_view mark) {
      return memmem(chunk.data(), static_cast<std::size_t>(size), mark.data(), mark.size()) !=
             nullptr;
    };
    const auto has = [&](const char* mark) { return has_part({mark, std::strlen(mark) + 1}); };
    marks.fork_server |= has("__AFL_SHM_ID");
    marks.persistent |= has("##SIG_AFL_PERSISTENT##");
    marks.deferred |= has("##SIG_AFL_DEFER_FORKSRV##");
    marks.shadow_memory |=
        has("__asan_init") || has("__msan_init") || has("__tsan_init") || has("__lsan_init");
    marks.sanitizer |= marks.shadow_memory || has_part("__ubsan_handle_");
    marks.rust |= has_part("std/src/panicking.rs");
    marks.loads_plugins |= has("dlopen") || has("dlmopen");
  }
}

}  // namespace braid
