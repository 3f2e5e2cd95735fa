// What unwinding needs of one module's file. Each place is worked out once, so a program that
// crashes on every run pays a look-up for each frame.
#pragma once

#include <array>
#include <unordered_map>

#include <braid/binary/functions/function.hpp>
#include <braid/binary/functions/go_table.hpp>
#include <braid/binary/functions/source_map.hpp>
#include <braid/executors/qemu/detail/crashes/call_frames.hpp>
#include <braid/executors/qemu/detail/crashes/code.hpp>
#include <braid/executors/qemu/detail/crashes/runtime_code.hpp>
#include <braid/executors/qemu/detail/crashes/sanitizer_code.hpp>

namespace braid::detail {

// Places are offsets in the file. One that cannot be read has no code and no rules.
class CodeFile {
 public:
  struct Site {
    Code code;
    std::optional<FrameRule> rule;
    std::optional<std::int64_t> prologue;  // On ARM, the distance to the one that the rule is from.
    bool in_runtime = false;
    bool maybe_in_runtime = false;  // See RuntimeCode::may_contain.
    SanitizerCode::Role sanitizer = SanitizerCode::Role::none;
    std::string_view go_function;  // Empty unless the code is Go's.
  };

  // How many instructions lead to one place.
  struct Uses {
    unsigned calls = 0;
    unsigned jumps = 0;
  };

  CodeFile(const std::string& path, protocol::Machine machine, bool is_runtime);

  [[nodiscard]] Code code_at(std::uint32_t offset, bool thumb) const;
  [[nodiscard]] const Site& site(std::uint32_t offset, bool thumb);
  [[nodiscard]] const Function* function_at(std::uint32_t offset);
  [[nodiscard]] const Function* function_named(std::string_view symbol);
  // Whether the code is from a language's standard library, with none of the program's inlined.
  [[nodiscard]] bool in_standard_library(std::uint32_t offset);
  // `from` is any place in the code to be searched. On x86-64, the calls of a pointer at a fixed
  // address count as uses of that address.
  [[nodiscard]] Uses uses_of(std::uint64_t address, std::uint32_t from, bool thumb);
  [[nodiscard]] unsigned direct_calls_of(std::uint32_t function, bool thumb);
  [[nodiscard]] const ElfImage& image() const { return image_; }
  [[nodiscard]] bool is_position_independent() const;

 private:
  [[nodiscard]] const std::vector<Function>& functions();

  ElfImage image_;
  protocol::Machine machine_;
  std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> table_;
  std::optional<RuntimeCode> runtime_code_;  // Nothing if all of it is.
  SanitizerCode sanitizer_code_;
  GoTable go_;
  std::optional<std::vector<Function>> functions_;
  std::optional<SourceMap> source_;
  std::unordered_map<std::uint32_t, Site> sites_;
  std::unordered_map<std::uint32_t, bool> in_standard_library_;
  std::array<std::unordered_map<std::uint64_t, Uses>, 2> uses_;  // The second is from Thumb code.
};

}  // namespace braid::detail
