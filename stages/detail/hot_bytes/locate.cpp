#include <braid/stages/detail/hot_bytes/locate.hpp>

#include <algorithm>
#include <queue>

#include <braid/stages/detail/edge_of.hpp>
#include <braid/stages/influence.hpp>

namespace braid::hot_bytes {
namespace {

using operands::Effect;

// Larger stretches nearly always hold a byte without which the code is not reached.
constexpr std::size_t first_stretches = 8;
constexpr std::size_t stretches_per_batch = 8;
// Gaps much smaller than this make little difference to a stretch's promise.
constexpr std::size_t near = 16;

struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  double promise = 0;

  bool operator<(const Stretch& other) const { return promise < other.promise; }
};

Effect effect_on(Coverage edges, Coverage coverage) {
  using detail::edge_of;
  std::size_t reached = 0;
  std::size_t same = 0;
  auto found = coverage.begin();
  for (const EdgeHit hit : edges) {
    found = std::ranges::lower_bound(found, coverage.end(), edge_of(hit), {}, edge_of);
    if (found == coverage.end()) break;
    reached += found->edge == hit.edge ? 1U : 0U;
    same += *found == hit ? 1U : 0U;
  }
  if (same == edges.size()) return Effect::none;
  return reached == 0 ? Effect::not_reached : Effect::changed;
}

class Stretches {
 public:
  Stretches(std::size_t start, Random& random) : start_(start), random_(random) {}

  // A stretch that has changed the way holds a hot byte for certain, so its parts go first, and the
  // smallest of those before the others. One that has lost the code may hold some, the more so the
  // larger it is and the nearer to the start.
  void split(Stretch whole, std::size_t parts, Effect effect) {
    const std::size_t size = (whole.end - whole.begin + parts - 1) / parts;
    for (std::size_t begin = whole.begin; begin < whole.end; begin += size) {
      const std::size_t end = std::min(begin + size, whole.end);
      const double length = static_cast<double>(size) * (1 + random_.fraction());
      const std::size_t gap = start_ < begin ? begin - start_ : start_ - std::min(start_, end);
      const double promise = effect == Effect::changed
                                 ? 1 + 1 / length
                                 : length / (length + static_cast<double>(near + gap));
      waiting_.push({begin, end, promise});
    }
  }

  [[nodiscard]] std::vector<Stretch> take(std::size_t count) {
    std::vector<Stretch> taken;
    for (; taken.size() < count && !waiting_.empty(); waiting_.pop())
      taken.push_back(waiting_.top());
    return taken;
  }

 private:
  std::size_t start_;
  Random& random_;
  std::priority_queue<Stretch> waiting_;
};

Bytes scrambled(Bytes input, Stretch stretch, Random& random) {
  for (std::size_t offset = stretch.begin; offset < stretch.end; ++offset)
    input[offset] ^= static_cast<std::uint8_t>(random.between(1, UINT8_MAX));
  return input;
}

}  // namespace

std::vector<std::size_t> locate(const Bytes& input, const Search& search, const Runner& run,
                                Random& random) {
  Stretches stretches(search.start, random);
  stretches.split({0, input.size()}, first_stretches, Effect::not_reached);
  std::vector<std::size_t> hot;
  for (std::size_t left = search.max_runs; hot.size() < search.wanted;) {
    const std::vector<Stretch> tested = stretches.take(std::min(left, stretches_per_batch));
    if (tested.empty()) break;
    left -= tested.size();
    std::vector<Bytes> batch;
    batch.reserve(tested.size());
    for (const Stretch stretch : tested) batch.push_back(scrambled(input, stretch, random));
    run(batch, [&](const Result& result) {
      const Stretch stretch = tested[result.position];
      const Effect effect = effect_on(search.edges, result.coverage);
      if (stretch.end - stretch.begin > 1) {
        if (effect != Effect::none) stretches.split(stretch, 2, effect);
      } else if (effect == Effect::changed) {
        hot.push_back(stretch.begin);
      }
    });
  }
  return hot;
}

}  // namespace braid::hot_bytes
