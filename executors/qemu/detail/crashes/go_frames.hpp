// The frames of Go code, which has no .eh_frame.
#pragma once

#include <braid/binary/functions/go_table.hpp>
#include <braid/emulator/protocol/crash_record.hpp>
#include <braid/executors/qemu/detail/crashes/frame_rule.hpp>

namespace braid::detail {

[[nodiscard]] bool is_go_runtime(std::string_view function);

// `address` is as in the file.
[[nodiscard]] std::optional<FrameRule> go_rule(const GoTable& table,
                                               const GoTable::Function& function,
                                               std::uint64_t address, protocol::Machine machine);

}  // namespace braid::detail
