#include <braid/solvers/fuzzy/intervals/byte_set.hpp>

#include <algorithm>

namespace braid::solvers {

ByteSet::ByteSet(const WrappedInterval& interval) {
  const auto first = static_cast<int>(interval.first());
  const auto end = static_cast<int>(interval.last()) + 1;
  for (int start = 0; std::uint64_t& word : words_) {
    const auto below = [start](int limit) {
      return static_cast<std::uint64_t>(ones(static_cast<unsigned>(std::max(limit - start, 0))));
    };
    word = interval.wraps() ? ~below(first) | below(end) : ~below(first) & below(end);
    start += 64;
  }
}

ByteSet& ByteSet::operator&=(const ByteSet& other) {
  for (unsigned i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
  return *this;
}

bool ByteSet::has_other_than(std::uint8_t value) const {
  ByteSet alone;
  alone.insert(value);
  return *this != alone && !empty();
}

unsigned ByteSet::size() const {
  int count = 0;
  for (const std::uint64_t word : words_) count += std::popcount(word);
  return static_cast<unsigned>(count);
}

std::vector<std::uint8_t> ByteSet::values() const {
  std::vector<std::uint8_t> members;
  members.reserve(size());
  for (unsigned i = 0; i < words_.size(); ++i) {
    for (std::uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
      members.push_back(static_cast<std::uint8_t>(64 * i + trailing_zeros(rest)));
    }
  }
  return members;
}

std::uint8_t ByteSet::nearest(std::uint8_t value) const {
  for (unsigned step = 0; step <= capacity / 2; ++step) {
    for (const unsigned candidate : {value + step, value - step}) {
      const auto wrapped = static_cast<std::uint8_t>(candidate);
      if (contains(wrapped)) return wrapped;
    }
  }
  return value;
}

// The shortest arc is the circle without the widest gap between neighbouring members.
WrappedInterval ByteSet::hull() const {
  const auto members = values();
  WrappedInterval best{members.front(), members.back(), 8};
  for (std::size_t i = 1; i < members.size(); ++i) {
    if (capacity - (members[i] - members[i - 1]) < best.span()) {
      best = {members[i], members[i - 1], 8};
    }
  }
  return best;
}

}  // namespace braid::solvers
