// A dialect is what sets one fuzzer's command line apart from the others': its name, and the flags
// of the tool that it replaces.
#pragma once

#include <functional>
#include <string>

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>

namespace braid {

struct Dialect {
  std::string name{};
  std::string summary{};
  // Declares further flags, and may change the defaults.
  std::function<void(Declarations&, Settings&)> declare{};
  // Called once all flags have been read.
  std::function<void(Settings&)> finish{};
  // The target is linked into this program, so the command line names none.
  bool holds_target = false;
  // Called once the target is known, which may be from the campaign that is being resumed. If it
  // returns false, `run` returns 0 before anything has been started or written.
  std::function<bool(Settings&)> check{};
  // The program replays the files that it is given, as libFuzzer does, so tools can run it on one.
  bool is_libfuzzer = false;
};

}  // namespace braid
