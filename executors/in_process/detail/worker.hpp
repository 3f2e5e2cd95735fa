// The process that calls the harness.
#pragma once

#include <csignal>

#include <braid/executors/in_process/detail/channel.hpp>

namespace braid::detail::harness {

// This signal makes a worker submit the coverage of its run, and die.
inline constexpr int give_up_signal = SIGABRT;

// Runs jobs until one of them ends the process.
[[noreturn]] void work(Channel& channel);

}  // namespace braid::detail::harness
