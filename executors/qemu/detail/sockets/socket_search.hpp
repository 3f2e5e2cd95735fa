// Finds out whether a target that was given no --socket is a server.
#pragma once

#include <optional>

#include <braid/executors/qemu/detail/emulator.hpp>
#include <braid/framework/session.hpp>

namespace braid::detail {

// It takes the result of the emulator's first start, and gives that of its last. If the target has
// to be started again, `setup`, which is the emulator's own, is changed first.
[[nodiscard]] std::optional<StartFailure> find_socket(const Session& session,
                                                      Emulator::Setup& setup, Emulator& emulator,
                                                      std::optional<StartFailure> failure);

}  // namespace braid::detail
