#include <braid/emulator/kernel/time/guest_time.hpp>

namespace braid::runtime {

using namespace std::chrono_literals;

Result TimeFormat::load(Address from, Duration& time) const {
  constexpr std::int64_t longest_seconds = 4'000'000'000;  // Sums of two do not overflow.
  if (!bridge_can_access(from, size(), PROT_READ)) return -EFAULT;
  const auto field = [&](Address at) {
    return field_size_ == 4 ? *load_guest<std::int32_t>(at) : *load_guest<std::int64_t>(at);
  };
  const std::int64_t seconds = field(from);
  std::int64_t fraction = field(from + field_size_);
  // On a 32-bit CPU, the upper half of a wide fraction is padding.
  if (bridge_word_size == 4) fraction = static_cast<std::int32_t>(fraction);
  if (seconds < 0 || fraction < 0 || fraction >= 1s / unit_) return -EINVAL;
  time = std::chrono::seconds(std::min(seconds, longest_seconds)) + fraction * unit_;
  return 0;
}

Result TimeFormat::store(Address to, Duration time) const {
  const GuestWord seconds(static_cast<std::uint64_t>(time / 1s), field_size_);
  const GuestWord fraction(static_cast<std::uint64_t>(time % 1s / unit_), field_size_);
  const bool stored =
      write_guest(to, seconds.bytes()) && write_guest(to + field_size_, fraction.bytes());
  return stored ? 0 : -EFAULT;
}

}  // namespace braid::runtime
