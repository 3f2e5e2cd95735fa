#include <braid/stages/detail/operands/colourise.hpp>

#include <array>
#include <queue>

namespace braid::operands {
namespace {

struct Class {
  std::uint8_t first;
  std::uint8_t last;
};

// The last class has all other bytes except zero, which would end a string.
constexpr std::array<Class, 4> classes = {{{'0', '9'}, {'a', 'z'}, {'A', 'Z'}, {1, 0xff}}};

std::uint8_t another(std::uint8_t byte, Random& random) {
  for (const auto [first, last] : classes) {
    if (byte < first || byte > last) continue;
    const std::size_t drawn = random.between(first, last - 1U);
    return static_cast<std::uint8_t>(drawn < byte ? drawn : drawn + 1);
  }
  return static_cast<std::uint8_t>(random.between(1, 0xff));
}

}  // namespace

Bytes colourise(Bytes input, Stretch whole, std::uint64_t max_runs, Random& random,
                const std::function<bool(const Bytes&)>& same_path) {
  std::queue<Stretch> stretches;
  if (whole.begin < whole.end) stretches.push(whole);
  Bytes candidate;
  for (; max_runs > 0 && !stretches.empty(); --max_runs, stretches.pop()) {
    const auto [begin, end] = stretches.front();
    candidate = input;
    for (std::size_t offset = begin; offset < end; ++offset) {
      candidate[offset] = another(input[offset], random);
    }
    if (same_path(candidate)) {
      input.swap(candidate);
    } else if (end - begin > 1) {
      const std::size_t middle = begin + (end - begin) / 2;
      stretches.emplace(begin, middle);
      stretches.emplace(middle, end);
    }
  }
  return input;
}

}  // namespace braid::operands
