#include <braid/stages/bugs/suspects.hpp>

namespace braid {

Bytes Suspects::Queue::pop() {
  Bytes oldest = std::move(inputs.front());
  inputs.pop_front();
  bytes -= oldest.size();
  return oldest;
}

void Suspects::add(ByteView input, Origin origin) {
  constexpr std::size_t most_inputs = 1 << 14;
  constexpr std::size_t most_bytes = 8 << 20;
  Queue& queue = by_origin_[static_cast<std::size_t>(origin)];
  while (queue.inputs.size() >= most_inputs || queue.bytes >= most_bytes) queue.pop();
  queue.inputs.emplace_back(input.begin(), input.end());
  queue.bytes += input.size();
}

std::optional<Bytes> Suspects::take() {
  for (Queue& queue : by_origin_) {
    if (!queue.inputs.empty()) return queue.pop();
  }
  return std::nullopt;
}

}  // namespace braid
