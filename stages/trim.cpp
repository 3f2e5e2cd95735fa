#include <braid/stages/trim.hpp>

#include <bit>
#include <vector>

namespace braid {
namespace {

constexpr std::size_t smallest_block = 4;

template <class Element>
std::vector<Element> without(std::vector<Element> rest, std::size_t offset, std::size_t size) {
  const auto first = rest.begin() + static_cast<std::ptrdiff_t>(offset);
  rest.erase(first, first + static_cast<std::ptrdiff_t>(size));
  return rest;
}

}  // namespace

Bytes trimmed(Bytes input, TrimLimits limits, const std::function<bool(const Bytes&)>& same) {
  const auto try_removing = [&](std::size_t offset, std::size_t size) {
    if (limits.max_runs == 0 || input.size() < limits.shortest + size) return false;
    --limits.max_runs;
    Bytes candidate = without(input, offset, size);
    if (!same(candidate)) return false;
    input = std::move(candidate);
    return true;
  };

  // The tail comes first: it is the one cut that moves no field, and bisection finds it cheaply.
  for (std::size_t size = std::bit_floor(input.size()); size >= smallest_block; size /= 2) {
    if (size < input.size()) try_removing(input.size() - size, size);
  }
  for (std::size_t size = std::bit_floor(input.size()) / 2; size >= smallest_block; size /= 2) {
    for (std::size_t offset = limits.fixed; limits.max_runs > 0 && offset + size <= input.size();) {
      if (!try_removing(offset, size)) offset += size;
    }
  }
  return input;
}

Bytes trimmed_messages(ByteView input, TrimLimits limits,
                       const std::function<bool(const Bytes&)>& same) {
  std::vector<Bytes> sequence = messages::split(input);
  const auto adopt = [&](std::vector<Bytes> candidate) {
    --limits.max_runs;
    const Bytes stored = messages::join(candidate);
    if (stored.empty() || !same(stored)) return false;
    sequence = std::move(candidate);
    return true;
  };

  for (std::size_t count = std::bit_floor(sequence.size()); count > 0; count /= 2) {
    for (std::size_t end = sequence.size(); end >= count && count < sequence.size(); end -= count) {
      if (limits.max_runs > 0) adopt(without(sequence, end - count, count));
    }
  }
  for (std::size_t index = 0; index < sequence.size(); ++index) {
    (void)trimmed(sequence[index], limits, [&](const Bytes& message) {
      std::vector<Bytes> candidate = sequence;
      candidate[index] = message;
      return adopt(std::move(candidate));
    });
  }
  return messages::join(sequence);
}

}  // namespace braid
