// A compiler merges statements that end alike, such as two calls of `abort`, into one piece of
// code. A route is one of the ways into such code. It shows the graph as if there were no other,
// and so as it is in a build that has only one of the statements.
#pragma once

#include <braid/binary/matching/code_graph.hpp>

namespace braid::binary {

class Route {
 public:
  using Node = CodeGraph::Node;

  struct Turn {
    Node from;
    Node to;
  };

  // A route that hides nothing of the graph.
  explicit Route(const CodeGraph& graph) : graph_(&graph) {}

  // One route for each branch that is the last on a path to the step. Empty if there is only one.
  [[nodiscard]] static std::vector<Route> all_to(const CodeGraph& graph, Node node);

  // The branch at which it starts.
  [[nodiscard]] const std::optional<Turn>& start() const { return start_; }

  [[nodiscard]] const CodeGraph& graph() const { return *graph_; }
  [[nodiscard]] const Step& operator[](Node node) const { return (*graph_)[node]; }
  [[nodiscard]] std::optional<Node> dominator_of(Node node) const;
  [[nodiscard]] bool has_one_way_in(Node node) const;

 private:
  [[nodiscard]] bool extend(Node node, unsigned steps_left, std::vector<Route>& routes) const;

  const CodeGraph* graph_;
  std::vector<Turn> choices_;
  std::optional<Turn> start_;
};

}  // namespace braid::binary
