// The frames of Go code, which has no .eh_frame.
#pragma once

#include <braid/executors/qemu/crash_record.hpp>
#include <braid/executors/qemu/detail/crashes/frame_rule.hpp>
#include <braid/observers/symbols/go_table.hpp>

namespace braid::detail {

[[nodiscard]] bool is_go_runtime(std::string_view function);

// `address` is as in the file.
[[nodiscard]] std::optional<FrameRule> go_rule(const GoTable& table,
                                               const GoTable::Function& function,
                                               std::uint64_t address, protocol::Machine machine);

}  // namespace braid::detail
