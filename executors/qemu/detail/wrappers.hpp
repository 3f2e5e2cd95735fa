// A wrapper is a shell, or a tool such as `env`, that only starts the programs that parse the
// input. Its edges say nothing about the input, and would outnumber a small parser's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <braid/base/sysroot.hpp>
#include <braid/executors/qemu/detail/emulator.hpp>
#include <braid/executors/target/script.hpp>

namespace braid::detail {

// The canonical paths of the wrappers that the target may run. A shell is not among them if the
// input is its code.
[[nodiscard]] std::vector<std::string> wrappers_of(const Target& target,
                                                   const executor_support::Executable& executable,
                                                   const Sysroot& root,
                                                   std::string_view input_path);

// A shell turns out to be the parser if it reads the input, or if a whole run starts nothing else.
class WrapperWatch {
 public:
  WrapperWatch(Emulator::Setup& setup, Emulator& emulator);

  // After a run. If it returns true, the wrappers are covered from the emulator's next start on.
  [[nodiscard]] bool stop_hiding();

 private:
  [[nodiscard]] bool ran_only_wrappers();

  Emulator::Setup& setup_;
  Emulator& emulator_;
  bool is_in_doubt_;  // Whether the program is a wrapper, and has not been seen to start another.
};

}  // namespace braid::detail
