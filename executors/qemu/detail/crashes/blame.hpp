// Chooses the frame that a crash is blamed on: the innermost that belongs neither to the runtime
// (binary/unwinding/code_file.hpp) nor to a fatal helper (fatal_helpers.hpp).
#pragma once

#include <braid/binary/unwinding/unwinder.hpp>
#include <braid/executors/qemu/detail/crashes/fatal_helpers.hpp>

namespace braid::detail {

// Marks the runtime's frames. Some are known by their code, and others by their position in the
// stack of this kind of crash.
[[nodiscard]] Stack stack_of(std::span<const binary::UnwoundFrame> frames, CrashKind kind,
                             Machine machine);

// Sets the stack, location and variant of a crash that already has its cause and kind. The first
// `reporting` frames are those of a sanitizer's report.
void blame(Crash& crash, std::span<const binary::UnwoundFrame> frames, std::size_t reporting,
           Machine machine, FatalHelpers& helpers);

}  // namespace braid::detail
