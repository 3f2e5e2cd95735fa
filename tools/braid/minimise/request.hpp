// What `braid tmin` and `braid cmin` have in common: their flags, and care for the user's files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid::minimise {

struct Request {
  // The target's options, and afl-tmin's and afl-cmin's spellings of them.
  void declare_target(Declarations& declarations);

  // Raises --max-len to that of the largest input, unless it was given. Throws UsageError if an
  // input is beyond it, or if --file would disturb the input or the output.
  void admit(std::span<const InputFile> inputs);

  std::string input;
  std::string output;
  bool hit_counts = false;
  Target target;
};

// Whether `path`, which need not exist, is `place` or lies within it, by whatever links or mounts.
[[nodiscard]] bool lies_in(const std::filesystem::path& path, const std::filesystem::path& place);

}  // namespace braid::minimise
