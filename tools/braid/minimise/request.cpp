#include "minimise/request.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid::minimise {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t not_given = 0;

fs::path resolved(const fs::path& path) {
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), unreadable);
  return unreadable ? fs::absolute(path).lexically_normal() : real;
}

}  // namespace

void Request::declare_target(Declarations& declarations) {
  declare_target_options(declarations, target);
  target.max_len = not_given;
  declarations.begin_part("Compatibility");
  declarations.alias({"-t", "MS", ""}, "--timeout");
  declarations.alias({"-f", "PATH", ""}, "--file");
  declarations.alias({"-m", "MB|none", ""}, "--memory",
                     [](const std::string& text) { return text == "none" ? "0" : text; });
  declarations.option({"-e", "", "Keep edges, not hit counts, as is the default"},
                      [this](const std::string&) { hit_counts = false; });
  declarations.begin_part("Target");
}

void Request::admit(std::span<const InputFile> inputs) {
  const bool given = target.max_len != not_given;
  const std::uint64_t limit = given ? target.max_len : Target::largest_max_len;
  if (!given) target.max_len = Target{}.max_len;

  bool disturbs =
      !target.file.empty() && (lies_in(target.file, input) || lies_in(target.file, output));
  for (const InputFile& file : inputs) {
    std::error_code left_to_the_reader;
    disturbs = disturbs || fs::equivalent(file.path, target.file, left_to_the_reader);
    const std::uint64_t size = fs::file_size(file.path, left_to_the_reader);
    if (left_to_the_reader) continue;
    if (size > limit) {
      throw UsageError(fmt::format("{} is larger than {} bytes; {}", quoted(file.path.native()),
                                   with_commas(limit),
                                   given ? "raise --max-len" : "no input can be, so leave it out"));
    }
    target.max_len = std::max(target.max_len, size);
  }
  if (disturbs) {
    throw UsageError(
        fmt::format("--file {} is rewritten for every run, so it must lie outside -i and -o",
                    quoted(target.file)));
  }
}

bool lies_in(const fs::path& path, const fs::path& place) {
  const fs::path outer = resolved(place) / "";
  for (fs::path each = resolved(path);; each = each.parent_path()) {
    std::error_code absent;
    if (each / "" == outer || fs::equivalent(each, place, absent)) return true;
    if (!each.has_relative_path()) return false;
  }
}

}  // namespace braid::minimise
