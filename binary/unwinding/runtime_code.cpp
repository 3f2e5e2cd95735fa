#include <braid/binary/unwinding/runtime_code.hpp>

#include <algorithm>

namespace braid::binary {
namespace {

// Of _start, at most.
std::uint64_t start_size(const ElfFile& elf) {
  return elf.instruction_set() == InstructionSet::mips ? 88 : 64;
}

bool is_runtime_function(std::string_view symbol) {
  const Names prefixes = {
      "__stack_chk_fail", "__aeabi_", "__cxa_", "_Unwind_", "_ZSt9terminate", "_ZN10__cxxabiv1",
      "_Znw", "_Zna", "_Zdl", "_Zda", "_ZN9__gnu_cxx27__verbose_terminate", "__interceptor_",
      "_ZN11__sanitizer", "__asan", "_ZN6__asan", "__msan", "_ZN6__msan", "__ubsan", "_ZN7__ubsan",
      "_ZN6__tsan",
      // What ends a harness that has called `exit`.
      "_ZN5braid12_GLOBAL__N_110end_replay", "_ZZN5braid12_GLOBAL__N_113catch_endings"};
  return is_std_throw(symbol) || starts_with_any(symbol, prefixes);
}

// glibc's start-up code leaves a note that names the oldest kernel that it supports.
bool is_static_with_glibc(const ElfFile& elf) {
  const std::string_view abi_tag(
      elf.is_big_endian() ? "\0\0\0\4\0\0\0\x10\0\0\0\1GNU" : "\4\0\0\0\x10\0\0\0\1\0\0\0GNU", 15);
  return elf.segment(PT_INTERP) == nullptr &&
         std::ranges::any_of(elf.segments(), [&](const Segment& segment) {
           return segment.type == PT_NOTE && contains_any(text_of(segment.bytes), {abi_tag});
         });
}

// The targets of the direct calls in a stretch of code.
std::vector<std::uint64_t> callees(const ModuleFile& file, AddressRange code, bool thumb) {
  std::vector<std::uint64_t> targets;
  for (std::uint64_t at = code.begin; at < code.end;) {
    const std::optional<Instruction> instruction = file.decode(at, thumb);
    if (!instruction) break;
    if (instruction->flow == Flow::call && instruction->target) {
      targets.push_back(*instruction->target);
    }
    at += instruction->size;
  }
  return targets;
}

// Whether a function returns at once, like i386's helpers that fetch the program counter. Any
// object file may have brought those, so their place says nothing about the C library's.
bool is_trivial(const ModuleFile& file, std::uint64_t function, bool thumb) {
  constexpr int most_instructions = 3;
  for (int count = 0; count < most_instructions; ++count) {
    const std::optional<Instruction> instruction = file.decode(function, thumb);
    if (!instruction || instruction->flow == Flow::ret) return true;
    function += instruction->size;
  }
  return false;
}

// A linker lays out _start, the program and then the C library, whose first member holds what
// _start calls. That function's own helpers come just before it.
std::optional<std::uint64_t> start_of_libc(const ModuleFile& file, std::uint64_t entry,
                                           bool thumb) {
  constexpr std::uint64_t member_size = 16 << 10;
  const std::uint64_t program = entry + start_size(file.elf());
  for (const std::uint64_t start_main : callees(file, {entry, program}, thumb)) {
    if (start_main < program || is_trivial(file, start_main, thumb)) continue;
    std::uint64_t lowest = start_main;
    for (const std::uint64_t helper :
         callees(file, {start_main, start_main + member_size}, thumb)) {
      if (helper >= program && helper < lowest && helper + member_size > start_main &&
          !is_trivial(file, helper, thumb)) {
        lowest = helper;
      }
    }
    return lowest;
  }
  return std::nullopt;
}

}  // namespace

RuntimeCode::RuntimeCode(const ModuleFile& file) {
  const ElfFile& elf = file.elf();
  if (!elf.instruction_set()) return;
  for (const Symbol& symbol : file.symbols()) {
    if (symbol.is_function && is_runtime_function(symbol.name)) {
      ranges_.push_back({symbol.address, symbol.address + symbol.size});
    }
  }

  const bool is_static = is_static_with_glibc(elf);
  if (!is_static && elf.segment(PT_INTERP) == nullptr) return;
  const bool thumb = elf.has_mode_bit() && elf.header().e_entry % 2 == 1;
  const std::uint64_t entry = elf.header().e_entry - (thumb ? 1 : 0);
  ranges_.push_back({entry, entry + start_size(elf)});
  if (!is_static) return;
  if (const auto libc = start_of_libc(file, entry, thumb)) {
    ranges_.push_back({*libc, ~std::uint64_t{0}});
    cold_end_ = entry;
  }
}

bool RuntimeCode::contains(std::uint64_t address) const {
  return std::ranges::any_of(ranges_, [&](AddressRange range) { return range.contains(address); });
}

}  // namespace braid::binary
