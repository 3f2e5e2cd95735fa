// Which frame of a stack a crash is put down to.
#pragma once

#include <braid/executors/qemu/detail/crashes/helpers.hpp>
#include <braid/executors/qemu/detail/crashes/unwinder.hpp>

namespace braid::detail {

// Marks the frames that are the runtime's: by their code, or by their place in a stack that
// ended so.
[[nodiscard]] Stack stack_of(std::span<const UnwoundFrame> frames, CrashKind kind,
                             protocol::Machine machine);

// Sets the crash's stack, location and variant from its frames, the first `reporting` of which are
// a sanitizer's. It has its cause and its kind.
void blame(Crash& crash, std::span<const UnwoundFrame> frames, std::size_t reporting,
           protocol::Machine machine, Helpers& helpers);

}  // namespace braid::detail
