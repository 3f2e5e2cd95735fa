#include <braid/executors/fingerprints/hang_site.hpp>

#include <algorithm>
#include <ranges>

namespace braid::detail {
namespace {

// The program's own frames, the outermost first.
using Path = std::vector<CodeLocation>;

// How many outer frames all paths share, not counting any path's innermost.
std::size_t shared_depth(std::span<const Path> paths) {
  std::size_t depth = 0;
  while (std::ranges::all_of(paths, [&](const Path& path) {
    return depth + 1 < path.size() && path[depth] == paths.front()[depth];
  })) {
    ++depth;
  }
  return depth;
}

// The start of the function that has the most frames, if it has several.
std::optional<CodeLocation> recurring_function(std::span<const Path> paths, std::size_t depth,
                                               ProgramCode& code) {
  std::map<CodeLocation, std::size_t> repeats;
  for (const Path& path : paths) {
    std::map<CodeLocation, std::size_t> frames;
    for (const CodeLocation location : std::span(path).subspan(depth)) {
      const auto spot = code.spot_at(location);
      if (!spot) continue;
      const CodeLocation start = spot->location_of(spot->owner().begin);
      if (++frames[start] > 2) ++repeats[start];
    }
  }
  if (repeats.empty()) return std::nullopt;
  return std::ranges::max_element(repeats, {}, [](const auto& each) { return each.second; })->first;
}

std::optional<CodeLocation> loop_at_depth(std::span<const Path> paths, std::size_t depth,
                                          ProgramCode& code) {
  const auto first = code.spot_at(paths.front()[depth]);
  std::vector<binary::CodeGraph::Node> nodes;
  for (const Path& path : paths) {
    const auto spot = code.spot_at(path[depth]);
    if (!first || !spot || spot->region != first->region) return std::nullopt;
    nodes.push_back(spot->node);
  }
  const auto header = first->region->graph.loop_around(nodes);
  return header ? std::optional(first->location_of(*header)) : std::nullopt;
}

}  // namespace

CodeLocation site_of_hang(std::span<const Stack> stacks, ProgramCode& code) {
  std::vector<Path> paths;
  for (const Stack& stack : stacks) {
    Path path;
    for (const Frame& frame : stack | std::views::reverse) {
      if (!frame.in_runtime) path.push_back(frame.location);
    }
    if (!path.empty()) paths.push_back(std::move(path));
  }
  if (paths.empty()) return 0;
  const auto is_first = [&](const Stack& stack) { return stack == stacks.front(); };
  if (std::ranges::all_of(stacks, is_first) && stacks.front().front().in_runtime) {
    return paths.front().back();
  }
  const std::size_t shared = shared_depth(paths);
  if (const auto function = recurring_function(paths, shared, code)) return *function;
  for (std::size_t depth = shared + 1; depth-- > 0;) {
    if (const auto loop = loop_at_depth(paths, depth, code)) return *loop;
  }
  const auto spot = code.spot_at(paths.front()[shared]);
  return spot ? spot->location_of(spot->region->graph.routine_of(spot->node).begin)
              : paths.front()[shared];
}

}  // namespace braid::detail
