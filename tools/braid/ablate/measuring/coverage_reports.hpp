// Reads what gcov and llvm-cov report.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace braid::ablate {

// Whether each line and branch has run. Code that is compiled several times, as a header's is,
// counts once, and has run if any copy has.
struct SourceFile {
  std::map<std::uint64_t, bool> lines;
  std::map<std::pair<std::uint64_t, std::string>, bool> branches;  // By line, and name within it.
};

using SourceFiles = std::map<std::string, SourceFile>;  // By path.

// Of `gcov --json-format --stdout`, which has a document on each line. Throws std::runtime_error.
[[nodiscard]] SourceFiles read_gcov_report(std::string_view text);

[[nodiscard]] SourceFiles read_lcov_report(std::string_view text);

}  // namespace braid::ablate
