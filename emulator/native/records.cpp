#include <braid/emulator/native/records.hpp>

#include <bit>
#include <utility>

#include <braid/emulator/guest.hpp>

namespace braid::runtime::native {
namespace {

template <class Float, class Bits>
bool is_less(const Operands& operands) {
  return std::bit_cast<Float>(static_cast<Bits>(operands.left)) <
         std::bit_cast<Float>(static_cast<Bits>(operands.right));
}

void log_record(const Record& record) {
  const auto& [left, right, form] = record.operands;
  const unsigned width = form.width;
  switch (form.operation) {
    case Operation::other:
      return;
    case Operation::subtraction:
      return bridge_log_condition(record.site, form.condition, form.holds, width, left - right,
                                  &right);
    case Operation::test:
      return bridge_log_condition(record.site, form.condition, form.holds, width, left & right,
                                  nullptr);
    case Operation::result:
      return bridge_log_condition(record.site, form.condition, form.holds, width, left, nullptr);
    case Operation::floats:
      return runtime_compared(record.site, left, right, width, bridge_floating,
                              width == sizeof(float)
                                  ? is_less<float, std::uint32_t>(record.operands)
                                  : is_less<double, std::uint64_t>(record.operands));
    case Operation::truncation:
      return runtime_compared(record.site, left, 0, width, bridge_truncation, false);
  }
}

}  // namespace

void drain_comparisons(Machine& machine) {
  const Record* const end = std::exchange(machine.next_record, machine.records);
  const BridgeWatched watched = bridge_watched;
  for (const Record* each = machine.records; each != end; ++each) {
    if ((each->site & watched.mask) == watched.bits) log_record(*each);
  }
}

// An indirect jump may be a tail call, or no call at all. The runtime tells them apart.
void log_call(const Machine& machine) {
  const Address top = machine.value_of(Register::rsp);
  if (top % sizeof top != 0 || (bridge_cached_protection(top) & PROT_READ) == 0) return;
  runtime_called(*reinterpret_cast<const Address*>(top), machine.value_of(Register::rdi),
                 machine.value_of(Register::rsi), machine.value_of(Register::rdx));
}

}  // namespace braid::runtime::native
