// Select (section III-E): bounds the work on one byte, however many comparisons it affects.
#pragma once

#include <vector>

#include <braid/base/random.hpp>
#include <braid/stages/detail/grey/condition.hpp>

namespace braid::grey {

// At most `count` of the conditions, each as likely as any other. They keep their order, because
// the path constraint is built along the execution.
[[nodiscard]] inline std::vector<Condition> select(std::vector<Condition> conditions,
                                                   std::size_t count, Random& random) {
  std::vector<Condition> chosen;
  std::size_t left = conditions.size();
  for (Condition& condition : conditions) {
    if (random.below(left--) < count - chosen.size()) chosen.push_back(std::move(condition));
  }
  return chosen;
}

}  // namespace braid::grey
