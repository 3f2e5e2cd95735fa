#include <braid/executors/qemu/detail/crashes/runtime_code.hpp>

#include <elf.h>

#include <algorithm>

#include <braid/binary/disassembly/decoder.hpp>

namespace braid::detail {
namespace {

constexpr std::uint64_t start_size = 64;  // Of _start, at most.

bool is_runtime_function(std::string_view symbol) {
  constexpr std::array prefixes = {
      "__stack_chk_fail", "__aeabi_", "__cxa_", "_Unwind_", "_ZSt9terminate", "_ZN10__cxxabiv1",
      "_Znw", "_Zna", "_Zdl", "_Zda", "_ZN9__gnu_cxx27__verbose_terminate", "__interceptor_",
      "_ZN11__sanitizer", "__asan", "_ZN6__asan", "__msan", "_ZN6__msan", "__ubsan", "_ZN7__ubsan",
      "_ZN6__tsan",
      // What ends a harness that has called `exit`.
      "_ZN5braid12_GLOBAL__N_110end_replay", "_ZZN5braid12_GLOBAL__N_113catch_endings"};
  return (symbol.starts_with("_ZSt") && symbol.find("__throw_") != std::string_view::npos) ||
         std::ranges::any_of(prefixes, [&](const char* each) { return symbol.starts_with(each); });
}

// Its start-up code leaves a note that names the kernel that it needs.
bool is_static_with_glibc(const ElfImage& image) {
  const std::string_view abi_tag("\4\0\0\0\x10\0\0\0\1\0\0\0GNU", 15);
  return image.segment(PT_INTERP) == nullptr &&
         std::ranges::any_of(image.segments(), [&](const ElfImage::Segment& segment) {
           const AddressRange notes = segment.in_file;
           return segment.type == PT_NOTE && text_of(image.bytes_at(notes.begin))
                                                     .substr(0, notes.end - notes.begin)
                                                     .find(abi_tag) != std::string_view::npos;
         });
}

// The targets of the direct calls in a stretch of code.
std::vector<std::uint64_t> callees(Decoder& decoder, AddressRange code, InstructionSet set) {
  std::vector<std::uint64_t> targets;
  for (std::uint64_t at = code.begin; at < code.end;) {
    const std::optional<Instruction> instruction = decoder.decode(at, set);
    if (!instruction) break;
    if (instruction->flow == Flow::call && instruction->target) {
      targets.push_back(*instruction->target);
    }
    at += instruction->size;
  }
  return targets;
}

// Such as i386's functions that fetch the program counter, which any object may have brought.
bool is_trivial(Decoder& decoder, std::uint64_t function, InstructionSet set) {
  constexpr int most_instructions = 3;
  for (int count = 0; count < most_instructions; ++count) {
    const std::optional<Instruction> instruction = decoder.decode(function, set);
    if (!instruction || instruction->flow == Flow::leave) return true;
    function += instruction->size;
  }
  return false;
}

// A linker lays out _start, the program and then the C library, whose first member holds what
// _start calls. That function's own helpers come just before it.
std::optional<std::uint64_t> start_of_libc(const ElfImage& image, std::uint64_t entry,
                                           InstructionSet set) {
  constexpr std::uint64_t member_size = 16 << 10;
  const std::uint64_t program = entry + start_size;
  Decoder decoder(image);
  for (const std::uint64_t start_main : callees(decoder, {entry, program}, set)) {
    if (start_main < program || is_trivial(decoder, start_main, set)) continue;
    std::uint64_t lowest = start_main;
    for (const std::uint64_t helper :
         callees(decoder, {start_main, start_main + member_size}, set)) {
      if (helper >= program && helper < lowest && helper + member_size > start_main &&
          !is_trivial(decoder, helper, set)) {
        lowest = helper;
      }
    }
    return lowest;
  }
  return std::nullopt;
}

}  // namespace

RuntimeCode::RuntimeCode(const ElfImage& image) {
  const std::optional<InstructionSet> set = image.instruction_set();
  if (!set) return;
  const std::uint64_t thumb_bit = set == InstructionSet::arm ? 1 : 0;
  for (const ElfImage::Symbol& symbol : image.symbols()) {
    const std::uint64_t begin = symbol.value & ~thumb_bit;
    if (symbol.is_function && is_runtime_function(symbol.name)) {
      ranges_.push_back({begin, begin + symbol.size});
    }
  }

  const bool is_static = is_static_with_glibc(image);
  if (!is_static && image.segment(PT_INTERP) == nullptr) return;
  const std::uint64_t entry = image.entry() & ~thumb_bit;
  ranges_.push_back({entry, entry + start_size});
  if (!is_static) return;
  const bool thumb = entry != image.entry();
  if (const auto libc = start_of_libc(image, entry, thumb ? InstructionSet::thumb : *set)) {
    ranges_.push_back({*libc, ~std::uint64_t{0}});
    cold_end_ = entry;
  }
}

bool RuntimeCode::contains(std::uint64_t address) const {
  return std::ranges::any_of(ranges_, [&](AddressRange range) { return range.contains(address); });
}

}  // namespace braid::detail
