#include <braid/stages/detail/concolic/trace_queue.hpp>

namespace braid::concolic {
namespace {

constexpr std::size_t max_queued_per_depth = 256;

}  // namespace

void TraceQueue::push(ByteView entry, const TraceRequest& request) {
  auto& waiting = by_depth_[request.depth == Depth::new_paths ? 1 : 0];
  if (waiting.size() == max_queued_per_depth) return;
  solvers::Assignment changes;
  for (std::uint32_t at = 0; at < request.input.size(); ++at) {
    const std::uint8_t byte = request.input[at];
    if (byte != (at < entry.size() ? entry[at] : 0)) changes.push_back({at, byte});
  }
  waiting.push_back({std::move(changes), request.input.size(), request.optimistic});
}

std::optional<TraceRequest> TraceQueue::pop(ByteView entry) {
  const bool shallow = !by_depth_[0].empty();
  auto& waiting = by_depth_[shallow ? 0 : 1];
  if (waiting.empty()) return std::nullopt;
  const Difference oldest = std::move(waiting.front());
  waiting.erase(waiting.begin());

  Bytes input(entry.begin(), entry.end());
  input.resize(oldest.size);
  return TraceRequest{solvers::patched(input, oldest.changes),
                      shallow ? Depth::new_conditions : Depth::new_paths, oldest.optimistic};
}

}  // namespace braid::concolic
