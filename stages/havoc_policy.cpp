#include <braid/stages/havoc_policy.hpp>

#include <algorithm>

namespace braid::detail {

void MutatorTable::add(SlotState& slot, std::size_t position, std::size_t weight) {
  weighted_.insert(weighted_.end(), weight, static_cast<std::uint16_t>(infos_.size()));
  infos_.push_back({slot.name, weight, &slot.effort});
  positions_.push_back(position);
}

void MutatorTable::credit(MutatorStack stack, bool is_find, bool is_path) const {
  for (std::size_t index = 0; index < infos_.size(); ++index) {
    if (std::ranges::count(stack, index) == 0) continue;
    infos_[index].effort->finds += is_find ? 1 : 0;
    infos_[index].effort->paths += is_path ? 1 : 0;
  }
}

}  // namespace braid::detail
