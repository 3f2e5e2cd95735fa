// A module's code as a graph of normalised instructions, with its dominators and loops.
//
// A step is one normalised instruction, and a routine is the steps of one function. A step
// dominates another if every path from the function's entry to the other passes it. Code that is
// added on a side path therefore leaves a step's dominators as they were.
#pragma once

#include <span>

#include <braid/binary/matching/normaliser.hpp>
#include <braid/binary/module_file.hpp>

namespace braid::binary {

class CodeGraph {
 public:
  // The position of a step. They are in the order of the file, but a delay slot precedes its jump.
  using Node = std::uint32_t;

  struct Routine {
    const Function* function;
    Node begin;
    Node end;
  };

  // In a very large file, the graph covers only the code around `offset`. The file must outlive it.
  CodeGraph(const ModuleFile& file, std::uint32_t offset);

  [[nodiscard]] bool covers(std::uint32_t offset) const { return span_.contains(offset); }
  [[nodiscard]] Node size() const { return static_cast<Node>(steps_.size()); }
  [[nodiscard]] const Step& operator[](Node node) const { return steps_[node]; }
  [[nodiscard]] std::optional<Node> node_at(std::uint32_t offset) const;

  // The function whose bytes hold the step.
  [[nodiscard]] const Routine& routine_of(Node node) const;
  // The function that the step belongs to, even if the compiler has split it off as cold code.
  [[nodiscard]] const Routine& owner_of(Node node) const;
  [[nodiscard]] bool never_returns(const Routine& routine) const;
  // How many direct calls and jumps lead to its start.
  [[nodiscard]] std::size_t callers_of(const Routine& routine) const;

  // The immediate dominator. An entry has none.
  [[nodiscard]] std::optional<Node> dominator_of(Node node) const;

  // Whether every edge into the step comes from its dominator, apart from a loop's back edges.
  [[nodiscard]] bool has_one_way_in(Node node) const;

  // The step's predecessors, apart from those through a loop's back edges.
  [[nodiscard]] std::vector<Node> ways_into(Node node) const;

  [[nodiscard]] bool is_loop_header(Node node) const;
  // How many loops hold the step.
  [[nodiscard]] unsigned loop_depth_of(Node node) const { return loop_depths_[node]; }
  // The steps of the loop, in order. Empty unless the step is a loop's header.
  [[nodiscard]] std::vector<Node> loop_at(Node header) const;
  // The header of the innermost loop that holds all these steps.
  [[nodiscard]] std::optional<Node> loop_around(std::span<const Node> nodes) const;

 private:
  using Link = std::pair<Node, Node>;

  // The step that runs first after a jump to this offset.
  [[nodiscard]] std::optional<Node> entry_at(std::uint32_t offset) const;
  void decode(const ModuleFile& file);
  void link();
  void link_jump_tables(const std::vector<bool>& reached);
  void order_from(Node root, std::vector<Node>& order);
  void find_dominators();
  [[nodiscard]] Node common_dominator(Node one, Node other) const;
  [[nodiscard]] bool dominates(Node dominator, Node node) const;
  [[nodiscard]] std::array<std::optional<Node>, 2> plain_successors_of(Node node) const;
  [[nodiscard]] std::span<const Link> links_from(Node node) const;
  [[nodiscard]] std::span<const Link> links_to(Node node) const;

  AddressRange span_;
  std::vector<Step> steps_;
  std::vector<Routine> routines_;
  std::vector<Link> links_;         // A step and one that can come before it, sorted.
  std::vector<Link> onward_links_;  // The same pairs, the other way round.
  std::vector<Node> dominators_;    // size() stands for a root above all entries.
  std::vector<unsigned> loop_depths_;
  std::vector<std::uint32_t> rank_;  // In post-order, from 1. A dominator's is the higher.
};

}  // namespace braid::binary
