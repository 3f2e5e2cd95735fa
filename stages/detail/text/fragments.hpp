// The texts that RecombineText works with. As in Grimoire (Blazytko and others, USENIX Security
// 2019), a fragment is an entry without all that its new edges do not need.
#pragma once

#include <deque>
#include <functional>

#include <braid/base/random.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/stages/detail/text/document.hpp>

namespace braid::text {

struct Fragment {
  Document document;
  std::size_t novelty = 0;  // The lexeme at which it differs from the entry's parent.
  Work spent = 0;           // On its mutants.

  // Half the time, a position near the novelty.
  [[nodiscard]] std::size_t some_position(Random& random) const;
};

// Drops statements from the text for as long as `keeps` says that the rest will do.
[[nodiscard]] Document reduced(Document document,
                               const std::function<bool(const std::string&)>& keeps);

class Fragments {
 public:
  // The coverage is valid until the next run.
  using Runner = std::function<std::pair<Execution, Coverage>(const std::string&)>;

  // Notes a text as a find if it has an edge that no fragment has. A text that the target accepts
  // runs to its end, and is worth more. So it need only be the first of those to have an edge.
  void consider(std::string_view text, std::string_view parent, const Execution& run,
                Coverage coverage);

  // Turns one of the finds into a fragment.
  [[nodiscard]] bool has_finds() const { return !finds_.empty(); }
  void reduce_find(const Runner& run);

  [[nodiscard]] bool empty() const { return refused_.empty() && accepted_.empty(); }

  // One to mutate, which has had little work so far, and one to borrow from. They stay in place.
  [[nodiscard]] Fragment& neglected(Random& random);
  [[nodiscard]] const Fragment& donor(Random& random) const;

 private:
  struct Find {
    std::string text;
    std::string parent;
    int status;
    std::vector<EdgeHit> new_edges;
  };

  [[nodiscard]] bool draws_refused(std::size_t odds, Random& random) const;

  std::vector<Find> finds_;
  std::deque<Fragment> accepted_;
  std::deque<Fragment> refused_;
  EdgeSet all_edges_;
  EdgeSet accepted_edges_;
};

}  // namespace braid::text
