// From the user's settings to what an emulator is started with.
#pragma once

#include <braid/executors/qemu/detail/emulator.hpp>
#include <braid/executors/target/executor_options.hpp>
#include <braid/executors/target/scratch.hpp>
#include <braid/framework/session.hpp>

namespace braid::detail {

// Throws UsageError.
[[nodiscard]] Emulator::Setup make_setup(const Session& session, const Scratch& scratch,
                                         const executor_support::ExecutorOptions& options,
                                         bool record_hangs);

}  // namespace braid::detail
