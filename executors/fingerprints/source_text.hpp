// Identifies a crash by the text of the source lines on its stack. Unlike machine code, that text
// does not depend on the compiler's flags.
#pragma once

#include <braid/base/records/crash.hpp>
#include <braid/executors/fingerprints/program_code.hpp>

namespace braid::detail {

class SourceText {
 public:
  // Hashes the innermost `depth` frames of the program's own, inlined ones included. Returns
  // nothing without debug information, if a source file is missing or newer than the build, or if a
  // frame's lines occur twice in the file.
  [[nodiscard]] std::optional<std::uint64_t> hash_of(const Stack& stack, std::size_t depth,
                                                     ProgramCode& code);

 private:
  [[nodiscard]] std::optional<std::uint64_t> hash_of(const binary::SourceFrame& frame,
                                                     const std::string& module_path);

  struct Line {
    std::uint64_t passage = 0;  // A hash of its words, and of those of the two lines before it.
    std::size_t indentation = 0;
  };
  [[nodiscard]] static std::vector<Line> read_lines(const std::string& path,
                                                    const std::string& module_path);

  std::map<std::string, std::vector<Line>> files_;
};

}  // namespace braid::detail
