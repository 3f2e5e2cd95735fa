#include <sys/mman.h>

#include <algorithm>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/emulator/instrument/elf_file.hpp>
#include <braid/executors/detail/counters.hpp>
#include <braid/executors/fork_server/detail/handshake.hpp>
#include <braid/executors/qemu/detail/program.hpp>

#include "parsers.hpp"

// In the emulator this depends on the guest's CPU.
std::uint64_t bridge_code_address(std::uint64_t pointer) { return pointer; }

namespace braid::self {

// Both the tracer's reader, and the check that comes before a program is started.
void elf(ByteView input) {
  const UniqueFd file(memfd_create("program", MFD_CLOEXEC));
  Target target;
  target.command = {"/proc/self/fd/" + std::to_string(file.get())};
  write_file(target.command.front(), input);

  const runtime::tracer::ElfFile parsed(target.command.front());
  for (const auto& function : parsed.functions()) insist(function.name.size() <= input.size());
  for (const auto& slot : parsed.slots()) insist(slot.name.size() <= input.size());
  std::ignore = parsed.address_of(input.size() / 2);
  try {
    insist(detail::plan_launch(target, "input", "scratch").cpu != nullptr);
  } catch (const UsageError&) {
    return;
  }
}

void handshake(ByteView input) try {
  const auto receive = [&](std::span<std::uint8_t> buffer) {
    if (buffer.size() > input.size()) throw UsageError("the fork server has ended");
    std::ranges::copy(input.first(buffer.size()), buffer.begin());
    input = input.subspan(buffer.size());
  };
  const detail::Offer offer = detail::shake_hands({receive, [](std::uint32_t) {}});
  insist(offer.map_size <= detail::max_counters);
} catch (const UsageError&) {
  return;
}

}  // namespace braid::self
