#include <braid/stages/detail/grey/spawn.hpp>

#include <algorithm>

namespace braid::grey {

std::vector<std::uint8_t> spread(ByteInterval interval, std::size_t count) {
  count = std::min(count, interval.size());
  std::vector<std::uint8_t> values = {interval.low};
  for (std::size_t index = 1; index < count; ++index) {
    const std::size_t step = index * (interval.size() - 1) / (count - 1);
    values.push_back(static_cast<std::uint8_t>(interval.low + step));
  }
  return values;
}

void spawn(std::vector<Spawned>& executions, Bytes input, std::size_t offset,
           std::span<const std::uint8_t> values, const std::function<Trace(const Bytes&)>& trace) {
  for (const std::uint8_t value : values) {
    if (std::ranges::find(executions, value, &Spawned::value) != executions.end()) continue;
    input[offset] = value;
    executions.push_back({value, trace(input)});
  }
}

}  // namespace braid::grey
