// What the concolic stages keep for a corpus entry: whether it has been traced, and the inputs
// derived from it that are to be traced when no entry is waiting.
//
// An answer that reaches no new edge may still be a step on the way: one more digit of a number
// that the C library parses, one more round of a loop. Such an answer is a lead.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include <braid/base/archive.hpp>
#include <braid/solvers/expr/assignment.hpp>
#include <braid/stages/concolic/trace_walk.hpp>

namespace braid::concolic {

class TraceQueue {
 public:
  static constexpr std::string_view name = "leads";

  bool traced = false;
  bool lengthened = false;
  bool claimed_elsewhere = false;

  // `entry` is the input of the entry that they belong to. There is room for a few hundred.
  void push(ByteView entry, const TraceRequest& request);
  // The oldest of the shallowest.
  [[nodiscard]] std::optional<TraceRequest> pop(ByteView entry);

  [[nodiscard]] bool empty() const { return by_depth_[0].empty() && by_depth_[1].empty(); }

  // A resumed campaign starts again from the entry itself.
  void persist(Archive& archive) { archive(traced); }

 private:
  struct Difference {
    solvers::Assignment changes;
    std::size_t size;
    bool optimistic;
  };

  std::array<std::vector<Difference>, 2> by_depth_;  // From Depth::new_conditions.
};

}  // namespace braid::concolic
