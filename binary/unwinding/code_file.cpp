#include <braid/binary/unwinding/code_file.hpp>

#include <elfutils/libdw.h>

#include <algorithm>

#include <braid/base/runtime_libraries.hpp>
#include <braid/binary/functions/standard_library.hpp>

namespace braid::binary {

CodeFile::CodeFile(const std::string& path, Machine machine, bool is_runtime)
    : ModuleFile(path),
      machine_(machine),
      is_call_stub_(path.ends_with(std::string("/").append(call_stub_name))),
      eh_frame_(dwarf_getcfi_elf(elf().handle()), dwarf_cfi_end),
      sanitizer_code_(*this, path, is_runtime),
      go_(elf()) {
  if (!is_runtime && !is_call_stub_) runtime_code_.emplace(*this);
}

CodePointer CodeFile::code_at(std::uint32_t offset, bool thumb) const {
  for (const Segment& segment : elf().segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    const std::uint64_t position = offset - segment.offset;
    if (position <= segment.bytes.size()) {
      return {segment.bytes, static_cast<std::int64_t>(position), thumb};
    }
  }
  return {};
}

std::optional<Call> CodeFile::call_before(std::uint32_t offset, bool thumb) const {
  if (!is_mips(machine_)) return binary::call_before(code_at(offset, thumb), machine_);
  const auto address = static_cast<std::uint32_t>(address_of(offset).value_or(0));
  const std::uint32_t pointer = address | (thumb ? 1 : 0);
  MipsInstruction call = mips().before(pointer);
  if (call.flow != Flow::call) call = mips().before(call.pointer);
  if (call.flow != Flow::call || mips().end_of(call) != pointer) return std::nullopt;
  Call found{pointer - call.pointer};
  if (const auto target = mips().destination_of(call).value) {
    found.target = std::int64_t{*target & ~1U} - address;
  }
  return found;
}

const CodeFile::Site& CodeFile::site(std::uint32_t offset, bool thumb) {
  const auto [entry, is_new] = sites_.try_emplace(offset);
  Site& site = entry->second;
  if (!is_new) return site;
  site.in_runtime = !runtime_code_;
  const std::optional<std::uint64_t> address = address_of(offset);
  if (!address) return site;

  site.code = code_at(offset, thumb);
  if (runtime_code_) {
    site.in_runtime = runtime_code_->contains(*address);
    site.maybe_in_runtime = runtime_code_->may_contain(*address);
  }
  site.sanitizer = sanitizer_code_.role_at(*address);
  site.in_runtime = site.in_runtime || site.sanitizer != SanitizerCode::Role::none;
  if (is_call_stub_) {
    site.rule = FrameRule{.outermost = true};
  } else if (const GoTable::Function* function = go_.function_at(*address)) {
    site.go_function = function->name;
    site.in_runtime =
        is_among(function->name, {"os.Exit", "syscall.Exit"}) ||
        starts_with_any(function->name, {"runtime.", "runtime/", "internal/", "sync."});
    site.maybe_in_runtime = false;
    site.rule = go_rule(go_, *function, *address, machine_);
  } else if (machine_ == Machine::arm) {
    site.prologue = arm_prologue_before(site.code);
    if (site.prologue) site.rule = arm_rule(site.code, *site.prologue);
  } else if (is_mips(machine_)) {
    const auto here = static_cast<std::uint32_t>(*address);
    const Function* around = function_at(offset);
    site.rule = mips_rule(mips(), here | (thumb ? 1 : 0),
                          around != nullptr ? here - (offset - around->begin) : 0);
  } else if (eh_frame_) {
    site.rule = eh_frame_rule(eh_frame_.get(), machine_, *address);
  }
  return site;
}

bool CodeFile::in_standard_library(std::uint32_t offset) {
  const auto [entry, is_new] = in_standard_library_.try_emplace(offset);
  if (!is_new) return entry->second;
  const std::uint64_t address = address_of(offset).value_or(0);
  if (const GoTable::Function* function = go_.function_at(address)) {
    return entry->second = is_standard_go_function(function->name);
  }
  const Function* function = function_at(offset);
  if (function == nullptr || !is_standard_function(*function)) return false;
  entry->second = std::ranges::all_of(frames_at(offset), [](const SourceFrame& frame) {
    return frame.file.empty() || is_standard_source(frame.file);
  });
  return entry->second;
}

void CodeFile::count_mips_uses(AddressRange code, UsesByAddress& uses) const {
  mips().sweep(code, [&](const MipsInstruction& each) {
    if (each.flow != Flow::call && (each.flow != Flow::jump || each.conditional)) return;
    const auto [target, slot] = mips().destination_of(each);
    if (!target && !slot) return;
    Uses& found = uses[target ? *target & ~1U : *slot];
    ++(each.flow == Flow::call ? found.calls : found.jumps);
  });
}

// The first call counts the uses of every address, in one pass over the segment.
CodeFile::Uses CodeFile::uses_of(std::uint64_t address, std::uint32_t from, bool thumb) {
  constexpr std::uint16_t call_relative_pointer = 0x15ff;
  UsesByAddress& uses = uses_[thumb && !is_mips(machine_) ? 1 : 0];
  if (uses.empty() && is_mips(machine_)) {
    for (const Section& section : elf().code()) count_mips_uses(section.range, uses);
  } else if (uses.empty()) {
    CodePointer code = code_at(from, thumb);
    const std::int64_t start =
        static_cast<std::int64_t>(address_of(from).value_or(0)) - code.position;
    const auto at = [&](std::int64_t distance) -> Uses& {
      return uses[static_cast<std::uint64_t>(start + code.position + distance)];
    };
    for (code.position = 0; code.position <= std::ssize(code.segment); ++code.position) {
      if (const std::optional<Call> call = binary::call_before(code, machine_);
          call && call->target) {
        ++at(*call->target).calls;
      } else if (machine_ == Machine::x86_64 &&
                 code.at<std::uint16_t>(-6) == call_relative_pointer) {
        ++at(code.at<std::int32_t>(-4)).calls;
      } else if (const std::optional<std::int64_t> target = jump_before(code, machine_)) {
        ++at(*target).jumps;
      }
    }
  }
  const auto found = uses.find(address);
  return found != uses.end() ? found->second : Uses{};
}

unsigned CodeFile::direct_calls_of(std::uint32_t function, bool thumb) {
  return uses_of(address_of(function).value_or(0), function, thumb).calls;
}

}  // namespace braid::binary
