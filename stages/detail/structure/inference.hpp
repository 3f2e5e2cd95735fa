// Learns which fields of an input are sizes and offsets. Raising such a field loses edges, and
// inserting as many bytes at the end of its span brings them back.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include <braid/base/records/coverage.hpp>
#include <braid/stages/detail/structure/layout.hpp>

namespace braid::structure {

class Inference {
 public:
  // Runs an input. The coverage is valid until the next run.
  using Runner = std::function<Coverage(const Bytes&)>;

  // Tests fields until about `runs` are spent. Entries share most of their fields, so each verdict
  // is kept for all entries that have that value in that place.
  [[nodiscard]] Layout layout_of(const Bytes& input, std::uint64_t runs, std::size_t max_size,
                                 const Runner& run);

  // Keeps the fields of a mutant that has become an entry.
  void remember(const Layout& layout);

 private:
  class Trial;

  struct Verdict {
    std::optional<Span> span;
    std::uint8_t tests = 0;
    bool matters = false;  // Raising it loses edges.
  };

  std::unordered_map<std::uint64_t, Verdict> verdicts_;
};

}  // namespace braid::structure
