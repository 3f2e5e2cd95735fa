// Puts names to the frames of crashes.
#pragma once

#include <braid/binary/symbols.hpp>

#include "triage/groups.hpp"

namespace braid {

class FrameNames {
 public:
  explicit FrameNames(std::vector<Module> modules, std::string sysroot = {})
      : modules_(std::move(modules)), sysroot_(std::move(sysroot)) {}

  // By its innermost inlined function.
  [[nodiscard]] NamedFrame name(const Frame& frame);
  [[nodiscard]] NamedStack name(const Stack& stack);

  // By the name of a module's file, and the address that a disassembler shows.
  [[nodiscard]] NamedFrame name(const std::string& module, std::uint64_t address);

  [[nodiscard]] std::optional<Package> package_at(CodeLocation location);

  // Empty if it cannot be read.
  [[nodiscard]] std::string instruction(const Frame& frame);

 private:
  [[nodiscard]] const Module* module_at(CodeLocation location) const;

  std::vector<Module> modules_;
  std::string sysroot_;
  binary::Symbols symbols_;
  std::map<std::uint32_t, std::optional<Package>> packages_;
  std::map<CodeLocation, NamedFrame> known_;
};

}  // namespace braid
