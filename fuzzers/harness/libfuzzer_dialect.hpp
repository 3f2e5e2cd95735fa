// libFuzzer's command line, for a harness that is linked with Braid instead.
#pragma once

#include <string>
#include <vector>

#include <braid/framework/command_line.hpp>

namespace braid {

// A command line with each -name=value as --libfuzzer name=value, and a leading folder as the
// seeds.
class LibFuzzerCommand {
 public:
  LibFuzzerCommand(int argc, const char* const* argv);
  LibFuzzerCommand(const LibFuzzerCommand&) = delete;
  LibFuzzerCommand& operator=(const LibFuzzerCommand&) = delete;

  [[nodiscard]] int argc() const { return static_cast<int>(words_.size()); }
  [[nodiscard]] const char* const* argv() const { return words_.data(); }

  // If it names nothing else, it asks for these to be run once.
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

 private:
  std::vector<const char*> words_;
  std::vector<std::string> files_;
};

[[nodiscard]] Dialect libfuzzer_dialect();

}  // namespace braid
