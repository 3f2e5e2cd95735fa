// A module's file, with what unwinding and blaming need to know of its code. Each place is analysed
// once, so a program that crashes on every run costs one look-up for each frame.
//
// "The runtime" is the code that a crash is never blamed on: the loader, and the support libraries
// of languages and sanitizers.
#pragma once

#include <array>
#include <unordered_map>

#include <braid/binary/module_file.hpp>
#include <braid/binary/unwinding/frame_rule.hpp>
#include <braid/binary/unwinding/runtime_code.hpp>
#include <braid/binary/unwinding/sanitizer_code.hpp>

namespace braid::binary {

// A file that cannot be read has no code and no rules.
class CodeFile : public ModuleFile {
 public:
  // What is known of one instruction.
  struct Site {
    CodePointer code;
    std::optional<FrameRule> rule;
    std::optional<std::int64_t> prologue;  // On ARM, the distance to the prologue behind `rule`.
    bool in_runtime = false;
    bool maybe_in_runtime = false;  // See RuntimeCode::may_contain.
    SanitizerCode::Role sanitizer = SanitizerCode::Role::none;
    std::string_view go_function;  // Empty unless the code is Go's.
  };

  // How many instructions lead to one address.
  struct Uses {
    unsigned calls = 0;
    unsigned jumps = 0;
  };

  // `is_runtime` says that the whole file belongs to the runtime.
  CodeFile(const std::string& path, Machine machine, bool is_runtime);

  [[nodiscard]] bool is_call_stub() const { return is_call_stub_; }
  [[nodiscard]] CodePointer code_at(std::uint32_t offset, bool thumb) const;
  // The call that returns to this place.
  [[nodiscard]] std::optional<Call> call_before(std::uint32_t offset, bool thumb) const;
  [[nodiscard]] const Site& site(std::uint32_t offset, bool thumb);
  // Whether the code is from a language's standard library, with none of the program's inlined.
  [[nodiscard]] bool in_standard_library(std::uint32_t offset);
  // Counts them in the segment that holds the offset `from`. On x86-64 and MIPS, a call through a
  // pointer at a fixed address counts as a use of that address.
  [[nodiscard]] Uses uses_of(std::uint64_t address, std::uint32_t from, bool thumb);
  [[nodiscard]] unsigned direct_calls_of(std::uint32_t function, bool thumb);

 private:
  using UsesByAddress = std::unordered_map<std::uint64_t, Uses>;

  void count_mips_uses(AddressRange code, UsesByAddress& uses) const;

  Machine machine_;
  bool is_call_stub_;
  std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> eh_frame_;
  std::optional<RuntimeCode> runtime_code_;  // Nothing if the whole file is the runtime's.
  SanitizerCode sanitizer_code_;
  GoTable go_;
  std::unordered_map<std::uint32_t, Site> sites_;
  std::unordered_map<std::uint32_t, bool> in_standard_library_;
  std::array<UsesByAddress, 2> uses_;  // The second is from Thumb code.
};

}  // namespace braid::binary
