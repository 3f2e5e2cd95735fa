#include <braid/framework/schedulers/schedulers.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid::detail {

std::size_t choose_scheduler(std::span<SlotState* const> slots, const std::string& wanted) {
  const auto chosen = std::ranges::find_if(slots, [&](const SlotState* slot) {
    return slot->enabled && (wanted.empty() || slot->name == wanted);
  });
  if (chosen == slots.end() && !wanted.empty()) {
    std::vector<std::string> names;
    for (const SlotState* slot : slots) {
      if (slot->enabled && !slot->name.empty()) names.push_back(slot->name);
    }
    throw UsageError(fmt::format("--scheduler: {} is unknown or disabled; choose among {}",
                                 quoted(wanted), fmt::join(names, ", ")));
  }
  for (SlotState* slot : slots) slot->enabled = chosen != slots.end() && slot == *chosen;
  return static_cast<std::size_t>(chosen - slots.begin());
}

}  // namespace braid::detail
