#include <braid/stages/detail/text/fragments.hpp>

#include <algorithm>
#include <utility>

#include <braid/stages/detail/edge_of.hpp>

namespace braid::text {
namespace {

// The end of the first few lexemes in a row that the parent does not have.
std::size_t novelty_in(const Document& document, std::string_view parent) {
  constexpr std::size_t window = 3;
  std::size_t position = 0;
  for (; position + 1 < document.size(); ++position) {
    const Piece latest{position + 1 - std::min(position + 1, window), position + 1};
    if (parent.find(document.text_of(latest)) == std::string_view::npos) break;
  }
  return position;
}

}  // namespace

std::size_t Fragment::some_position(Random& random) const {
  constexpr std::size_t near = 4;
  if (random.one_in(2)) return random.below(document.size());
  return random.between(novelty - std::min(novelty, near / 2),
                        std::min(novelty + near, document.size() - 1));
}

// From the end, since a statement may be needed only by a later one.
Document reduced(Document document, const std::function<bool(const std::string&)>& keeps) {
  constexpr int most_runs = 24;
  std::size_t end = document.size();
  Piece refused;
  for (int runs = 0; runs < most_runs && end > 0;) {
    const Piece statement = document.statement_around(std::min(end, document.size()) - 1);
    end = std::min(end - 1, statement.first);
    if (statement == refused || statement.last - statement.first == document.size()) continue;
    ++runs;
    if (std::string rest = document.with(statement, ""); keeps(rest)) {
      document = Document(std::move(rest));
      if (document.size() == 0) break;
    } else {
      refused = statement;
    }
  }
  return document;
}

void Fragments::consider(std::string_view text, std::string_view parent, const Execution& run,
                         Coverage coverage) {
  const EdgeSet& seen = run.code == 0 ? accepted_edges_ : all_edges_;
  if (run.outcome != Outcome::exit || seen.contains_all(coverage)) return;
  Find& find = finds_.emplace_back(Find{std::string(text), std::string(parent), run.code, {}});
  std::ranges::copy_if(coverage, std::back_inserter(find.new_edges),
                       [&](EdgeHit hit) { return !seen.contains(hit.edge); });
  all_edges_.insert(coverage);
  if (run.code == 0) accepted_edges_.insert(coverage);
}

void Fragments::reduce_find(const Runner& run) {
  Find find = std::move(finds_.back());
  finds_.pop_back();
  Document rest = reduced(Document(std::move(find.text)), [&](const std::string& text) {
    using detail::edge_of;
    const auto [ending, coverage] = run(text);
    return ending.outcome == Outcome::exit && ending.code == find.status &&
           std::ranges::includes(coverage, find.new_edges, {}, edge_of, edge_of);
  });
  if (rest.size() == 0) return;
  const std::size_t novelty = novelty_in(rest, find.parent);
  (find.status == 0 ? accepted_ : refused_).push_back({std::move(rest), novelty});
}

bool Fragments::draws_refused(std::size_t odds, Random& random) const {
  return accepted_.empty() || (!refused_.empty() && random.one_in(odds));
}

Fragment& Fragments::neglected(Random& random) {
  constexpr int rivals = 4;
  std::deque<Fragment>& pool = draws_refused(4, random) ? refused_ : accepted_;
  Fragment* best = &random.pick(pool);
  for (int left = rivals; left > 0; --left) {
    if (Fragment& other = random.pick(pool); other.spent < best->spent) best = &other;
  }
  return *best;
}

const Fragment& Fragments::donor(Random& random) const {
  return random.pick(draws_refused(8, random) ? refused_ : accepted_);
}

}  // namespace braid::text
