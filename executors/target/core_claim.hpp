// Binds this thread, and so the emulators that it starts, to one core for as long as it lives.
//
// The fuzzer and the worker take turns. On one core that is a context switch; on two, each turn has
// to wake a sleeping core, which costs more than a run.
#pragma once

#include <sched.h>

#include <braid/base/files.hpp>

namespace braid::executor_support {

class CoreClaim {
 public:
  // Does nothing if every core already has a process bound to it.
  CoreClaim();
  ~CoreClaim();
  CoreClaim(const CoreClaim&) = delete;
  CoreClaim& operator=(const CoreClaim&) = delete;

 private:
  cpu_set_t before_{};
  UniqueFd lock_;
};

}  // namespace braid::executor_support
