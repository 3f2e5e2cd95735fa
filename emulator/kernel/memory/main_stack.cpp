#include <braid/emulator/kernel/memory/main_stack.hpp>

namespace braid::runtime {
namespace {

// Linux starts a stack with this much to spare, whatever the limit.
constexpr std::uint64_t spare = 128 << 10;

// What stands in for no limit. A 32-bit guest's break grows towards its stack.
std::uint64_t largest_stack() {
  return bridge_word_size == 8 ? std::uint64_t{16} << 30 : 512 << 20;
}

using NarrowLimit = std::array<std::uint32_t, 2>;
using WideLimit = std::array<rlim_t, 2>;

}  // namespace

std::optional<rlimit> load_limit(Address address, bool narrow) {
  if (!narrow) {
    const auto fields = load_guest<WideLimit>(address);
    return fields ? std::optional(std::bit_cast<rlimit>(*fields)) : std::nullopt;
  }
  const auto words = load_guest<NarrowLimit>(address);
  const auto widen = [](std::uint32_t word) {
    return word >= bridge_structures.narrow_infinity ? RLIM_INFINITY : word;
  };
  return words ? std::optional(rlimit{widen((*words)[0]), widen((*words)[1])}) : std::nullopt;
}

Result ResourceLimit::get(Address to, bool narrow) const {
  const auto cut = [](rlim_t value) {
    return static_cast<std::uint32_t>(std::min<rlim_t>(value, bridge_structures.narrow_infinity));
  };
  const bool stored = narrow
                          ? store_guest(to, NarrowLimit{cut(limit_.rlim_cur), cut(limit_.rlim_max)})
                          : store_guest(to, std::bit_cast<WideLimit>(limit_));
  return stored ? 0 : -EFAULT;
}

Result ResourceLimit::set(Address from, bool narrow) {
  const std::optional<rlimit> wanted = load_limit(from, narrow);
  if (!wanted) return -EFAULT;
  if (wanted->rlim_cur > wanted->rlim_max) return -EINVAL;
  if (wanted->rlim_max > limit_.rlim_max && geteuid() != 0) return -EPERM;
  limit_ = *wanted;
  return 0;
}

std::int64_t MainStack::resize(std::uint64_t limit) {
  const MemoryLock lock;
  const Pages stack{bridge_stack_bottom(), bridge_stack_top()};
  limit_ = limit;
  if (guard_start_ == 0) guard_start_ = stack.start - page_size;
  std::uint64_t size = page_floor(std::min(limit, std::max(largest_stack(), stack.size())));
  while (size > stack.size() && !grow(stack, stack.end - size)) size = page_floor(size / 4 * 3);

  // Only its own thread knows how much of it is in use.
  const Address pointer = bridge_stack_pointer();
  if (limit < stack.size() && stack.contains(pointer)) {
    const Address bottom = std::min(stack.end - size, page_floor(pointer) - spare);
    if (bottom > stack.start && bridge_map_fixed(stack.start, bottom - stack.start, PROT_NONE)) {
      bridge_set_stack_bottom(bottom);
    }
  }
  return static_cast<std::int64_t>(stack.start - bridge_stack_bottom());
}

// LinuxThreads lowers the limit, and puts its threads' stacks where the first one's used to be.
void MainStack::extend_other(Pages stack, int protection) const {
  constexpr std::uint64_t largest = 8 << 20;
  const Pages given_up{guard_start_, bridge_stack_bottom()};
  const auto is_free = [&](Address page) {
    return !bridge_is_mapped(page) || (given_up.contains(page) && bridge_protection(page) == 0);
  };
  const Address lowest = stack.end - page_floor(std::min({limit_, largest, stack.end / 2}));
  Address bottom = stack.start;
  while (bottom > lowest && is_free(bottom - page_size) && is_free(bottom - 2 * page_size)) {
    bottom -= page_size;
  }
  if (bottom < stack.start) bridge_map_fixed(bottom, stack.start - bottom, protection);
}

bool MainStack::grow(Pages stack, Address bottom) {
  const Pages taken{bottom - page_size, guard_start_};
  if (!taken.empty()) {
    if (bridge_find_free_range(taken.start, taken.size()) != taken.start ||
        !bridge_map_fixed(taken.start, taken.size(), PROT_NONE)) {
      return false;
    }
  }
  const int protection = bridge_protection(stack.end - page_size);
  if (!bridge_map_fixed(bottom, stack.start - bottom, protection)) {
    if (!taken.empty()) bridge_unmap(taken.start, taken.size());
    return false;
  }
  guard_start_ = std::min(guard_start_, taken.start);
  bridge_set_stack_bottom(bottom);
  return true;
}

}  // namespace braid::runtime
