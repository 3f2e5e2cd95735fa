// Finds the emulator, wherever the fuzzer and Braid have been built, installed or copied.
#pragma once

#include <string>
#include <string_view>

namespace braid::detail {

// The path of braid-qemu-CPU. If BRAID_EMULATOR_DIR is set, it must be there. Otherwise it is
// beside the running program, where it was when that program was linked, or on PATH. One that was
// built for another protocol is passed over. A program that still has its build's folder builds
// a missing one there. Throws UsageError.
[[nodiscard]] std::string find_emulator(std::string_view cpu);

}  // namespace braid::detail
