// The concolic stages' data for one corpus entry: whether the entry has been traced, and a queue of
// inputs derived from it, which are traced once every entry has had its first trace.
//
// The queue holds answers that reached no new edge. Such an answer may still be a step towards one,
// such as one more digit of a number that the C library parses, or one more round of a loop.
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

  // `entry` is the corpus entry's input. The request is dropped if a few hundred already wait.
  void push(ByteView entry, const TraceRequest& request);
  // Removes and returns the oldest request of the lowest depth.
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

  std::array<std::vector<Difference>, 2> by_depth_;  // new_conditions, then new_paths.
};

}  // namespace braid::concolic
