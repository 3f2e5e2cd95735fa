#include <braid/emulator/kernel/time/guest_time.hpp>

namespace braid::runtime {

using namespace std::chrono_literals;

Result TimeFormat::load(Address from, Duration& time) const {
  constexpr std::int64_t longest_seconds = 4'000'000'000;  // Sums of two do not overflow.
  if (!bridge_can_access(from, size(), PROT_READ)) return -EFAULT;
  const auto field = [](Address at, std::size_t size) {
    return size == 4 ? *load_guest<std::int32_t>(at) : *load_guest<std::int64_t>(at);
  };
  const std::int64_t seconds = field(from, field_size_);
  // On a 32-bit CPU, the upper half of a wide fraction is padding.
  const std::int64_t fraction = field(from + field_size_, bridge_word_size);
  if (seconds < 0 || fraction < 0 || fraction >= 1s / unit_) return -EINVAL;
  time = std::chrono::seconds(std::min(seconds, longest_seconds)) + fraction * unit_;
  return 0;
}

Result TimeFormat::store(Address to, Duration time) const {
  const std::int64_t seconds = time / 1s;
  const std::int64_t fraction = time % 1s / unit_;
  const bool stored = write_guest(to, bytes_in(seconds).first(field_size_)) &&
                      write_guest(to + field_size_, bytes_in(fraction).first(field_size_));
  return stored ? 0 : -EFAULT;
}

}  // namespace braid::runtime
