// The rules in a file's .eh_frame, which `strip` leaves alone.
#pragma once

#include <optional>

#include <braid/emulator/protocol/crash_record.hpp>
#include <braid/executors/qemu/detail/crashes/frame_rule.hpp>

struct Dwarf_CFI_s;

namespace braid::detail {

// `address` is as in the file. Nothing if the table has no rule there.
[[nodiscard]] std::optional<FrameRule> rule_in(Dwarf_CFI_s* table, protocol::Machine machine,
                                               std::uint64_t address);

}  // namespace braid::detail
