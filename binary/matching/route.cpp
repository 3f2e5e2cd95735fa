#include <braid/binary/matching/route.hpp>

#include <algorithm>

namespace braid::binary {

// Returns false if some path has no branch within reach, or if there are too many routes.
bool Route::extend(Node node, unsigned steps_left, std::vector<Route>& routes) const {
  constexpr std::size_t most_routes = 256;
  const std::vector<Node> ways = graph_->ways_into(node);
  if (ways.empty() || steps_left == 0 || routes.size() > most_routes) return false;
  return std::ranges::all_of(ways, [&](Node way) {
    Route longer = *this;
    if (ways.size() > 1) longer.choices_.push_back({way, node});
    const Step& step = (*graph_)[way];
    if (step.flow != Flow::jump || (!step.conditional && step.target != 0)) {
      return longer.extend(way, steps_left - 1, routes);
    }
    longer.start_ = {way, node};
    routes.push_back(std::move(longer));
    return true;
  });
}

std::vector<Route> Route::all_to(const CodeGraph& graph, Node node) {
  constexpr unsigned most_steps = 48;
  std::vector<Route> routes;
  if (!Route(graph).extend(node, most_steps, routes) || routes.size() == 1) routes.clear();
  return routes;
}

std::optional<Route::Node> Route::dominator_of(Node node) const {
  const auto choice = std::ranges::find(choices_, node, &Turn::to);
  return choice != choices_.end() ? choice->from : graph_->dominator_of(node);
}

bool Route::has_one_way_in(Node node) const {
  return std::ranges::count(choices_, node, &Turn::to) > 0 || graph_->has_one_way_in(node);
}

}  // namespace braid::binary
