#include <braid/binary/unwinding/frame_rule.hpp>

namespace braid::binary {

std::optional<FrameRule> go_rule(const GoTable& table, const GoTable::Function& function,
                                 std::uint64_t address, Machine machine) {
  using Base = FrameRule::Value::Base;
  const std::optional<std::int64_t> size = table.frame_size(function, address);
  if (!size) return std::nullopt;

  // The handler of a fault makes it look as if the faulting instruction had called this function.
  FrameRule rule{.of_signal = function.name == "runtime.sigpanic", .exact = true};
  if (machine == Machine::x86_64 || machine == Machine::x86_32) {
    rule.caller_sp = {Base::sp, *size + (machine == Machine::x86_64 ? 8 : 4)};
    rule.return_address = {Base::sp, *size, true};
    return rule;
  }
  // On the other CPUs, that handler has also pushed the link register.
  const std::int64_t pushed = machine == Machine::aarch64 ? 16 : 4;
  rule.caller_sp = {Base::sp, *size + (rule.of_signal ? pushed : 0)};
  rule.return_address = {*size == 0 ? Base::lr : Base::sp, 0, *size != 0};
  return rule;
}

}  // namespace braid::binary
