#include <sys/mman.h>

#include <algorithm>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/binary/elf/eh_frame.hpp>
#include <braid/binary/elf/exports.hpp>
#include <braid/binary/elf/go_table.hpp>
#include <braid/executors/detail/counters.hpp>
#include <braid/executors/fork_server/detail/handshake.hpp>
#include <braid/executors/qemu/detail/program.hpp>

#include "parsers.hpp"

namespace braid::self {

// Both the ELF reader and the check that comes before a program is started.
void elf(ByteView input) {
  const UniqueFd file(memfd_create("program", MFD_CLOEXEC));
  Target target;
  target.command = {"/proc/self/fd/" + std::to_string(file.get())};
  write_file(target.command.front(), input);

  const binary::ElfFile parsed(target.command.front());
  for (const auto& each : parsed.function_symbols()) insist(each.name.size() <= input.size());
  for (const auto& each : parsed.relocations()) insist(each.symbol.size() <= input.size());
  for (const auto& each : binary::exports_of(parsed)) insist(each.name.size() <= input.size());
  insist(binary::personality_routines(parsed).size() <= input.size());
  insist(binary::GoTable(parsed).functions().size() <= input.size());
  std::ignore = parsed.address_of_code_mapping(input.size() / 2);
  try {
    const auto executable =
        executor_support::executable_for(target, target.command.front(), {}, "input");
    insist(detail::plan_launch(target, executable, {}, "scratch").cpu != nullptr);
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
