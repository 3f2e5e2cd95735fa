#include <braid/emulator/native/jump_table.hpp>

#include <algorithm>
#include <utility>

namespace braid::runtime::native {

JumpTable::JumpTable(CodeBuffer& buffer)
    : slots_(buffer.new_table()), missed_(buffer.exit(Exit::missed)) {
  slots_.fill(missed_);
}

std::int32_t JumpTable::offset() const {
  return static_cast<std::int32_t>(reinterpret_cast<std::intptr_t>(&slots_) -
                                   reinterpret_cast<std::intptr_t>(__builtin_thread_pointer()));
}

void JumpTable::link(const Entry& entry) {
  entry.otherwise.aim_at(std::exchange(*entry.slot, entry.fragment));
}

void JumpTable::insert(Address target, std::uint16_t salt, const Pad& pad) {
  link(entries_.emplace_back(target, &slots_[(target + salt) % slots_.size()], pad.fragment,
                             pad.otherwise));
}

void JumpTable::forget(Address first_target, Address last_target) {
  const auto goes = [&](const Entry& each) {
    return each.target >= first_target && each.target <= last_target;
  };
  if (std::ranges::none_of(entries_, goes)) return;
  for (const Entry& each : entries_) *each.slot = missed_;
  std::erase_if(entries_, goes);
  std::ranges::for_each(entries_, link);
}

}  // namespace braid::runtime::native
