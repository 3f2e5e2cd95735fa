#include <braid/feedbacks/differs.hpp>

#include <algorithm>

#include <braid/base/text.hpp>

namespace braid {
namespace {

std::string how_it_ends(const Execution& run) {
  return run.failed() ? "fails (" + run.finding().text() + ")"
                      : "exits with " + std::to_string(run.code);
}

// The text around a position, from no further back than the start of its line.
std::string excerpt(std::string_view text, std::size_t position) {
  constexpr std::size_t before = 20;
  constexpr std::size_t most = 60;
  const std::size_t line = text.substr(0, position).rfind('\n') + 1;
  const std::size_t start = std::max(line, position - std::min(position, before));
  return quoted(text.substr(start, std::min(text.find('\n', position) - start, most)));
}

}  // namespace

std::string Differs::difference(const Execution& run, const OutputObserver& output,
                                const ReferenceObserver& reference) {
  const Execution& other = reference.ending;
  if (run.outcome != Outcome::exit || other.outcome == Outcome::stopped) return {};
  if (other.failed() || (run.code == 0) != (other.code == 0)) {
    return "the target " + how_it_ends(run) + ", and the reference " + how_it_ends(other);
  }
  // Two programs that both refuse an input need not have got equally far.
  if (run.code != 0) return {};
  const std::string_view ours = output.text();
  const std::string_view theirs = reference.output.text();
  if (ours == theirs) return {};
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
  if (output.is_cut() && reference.output.is_cut() && at == std::min(ours.size(), theirs.size())) {
    return {};
  }
  return "the target writes " + excerpt(ours, at) + ", and the reference " + excerpt(theirs, at);
}

}  // namespace braid
