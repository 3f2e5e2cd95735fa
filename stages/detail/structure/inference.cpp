#include <braid/stages/detail/structure/inference.hpp>

#include <algorithm>
#include <iterator>

#include <braid/base/random.hpp>

namespace braid::structure {
namespace {

constexpr std::size_t searched_bytes = 16 << 10;
constexpr std::size_t most_verdicts = 1 << 19;
// A field may not be reached in one entry, or may need another that is not known yet.
constexpr std::uint8_t tests_per_field = 2;
// A multiple of most alignments and record sizes.
constexpr std::size_t trial_growth = 48;
constexpr std::size_t least_loss = 3;

std::uint64_t key_of(Field field, ByteView bytes) {
  return mix(field.offset << 8 | field.size << 1 | (field.order == std::endian::big ? 1U : 0U),
             field.read(bytes));
}

// The wider come first, since their bytes are candidates too. Among those the larger do, since an
// inner span can grow only once the fields around it are known.
std::vector<Field> candidates_in(ByteView bytes) {
  std::vector<Field> fields;
  for (const std::size_t size : {4U, 2U, 1U}) {
    const auto first = std::ssize(fields);
    for (std::size_t offset = 0; offset + size <= std::min(bytes.size(), searched_bytes);
         ++offset) {
      for (const std::endian order : {std::endian::big, std::endian::little}) {
        const Field field{offset, size, order};
        const std::uint64_t value = field.read(bytes);
        if (value > 0 && value <= bytes.size() && value + trial_growth <= mask_of(size) &&
            (size > 1 || order == std::endian::little)) {
          fields.push_back(field);
        }
      }
    }
    std::ranges::stable_sort(fields.begin() + first, fields.end(), std::greater{},
                             [&](Field field) { return field.read(bytes); });
  }
  return fields;
}

// A size counts from its own end or start, from a tag beside it, from the start of the input, or
// from an offset that is stored nearby.
std::vector<Span> likely_spans(Field field, const Layout& layout) {
  constexpr std::size_t nearby = 16;
  std::vector<std::size_t> starts = {field.end(), field.end() + 4, field.offset, 0};
  if (field.offset >= 2) starts.push_back(field.offset - 2);
  for (const auto& [other, span] : layout.fields) {
    if (span.begin == 0 && other.offset < field.offset + nearby &&
        field.offset < other.offset + nearby)
      starts.push_back(span.end);
  }
  std::vector<Span> spans;
  for (const std::size_t start : starts) {
    const Span span{start, start + field.read(layout.bytes)};
    if (span.end <= layout.bytes.size() && std::ranges::count(spans, span) == 0)
      spans.push_back(span);
  }
  return spans;
}

std::vector<EdgeHit> missing_from(Coverage coverage, Coverage wanted) {
  const auto edge_of = [](EdgeHit hit) -> std::uint32_t { return hit.edge; };
  std::vector<EdgeHit> missing;
  std::ranges::set_difference(wanted, coverage, std::back_inserter(missing), {}, edge_of, edge_of);
  return missing;
}

std::optional<Span> span_of(Field field, const Layout& layout, Coverage own,
                            const Inference::Runner& run) {
  Bytes raised = layout.bytes;
  field.write(raised, field.read(raised) + trial_growth);
  const std::vector<EdgeHit> lost = missing_from(run(raised), own);
  if (lost.size() < least_loss) return std::nullopt;

  std::optional<Span> best;
  std::size_t fewest = lost.size() / 4 + 1;
  for (const Span span : likely_spans(field, layout)) {
    Layout grown = layout;
    grown.fields.push_back({field, span});
    grown.replace({span.end, span.end}, Bytes(trial_growth));
    if (const std::size_t missing = missing_from(run(grown.bytes), lost).size(); missing < fewest) {
      best = span;
      fewest = missing;
    }
    if (fewest == 0) break;
  }
  return best;
}

}  // namespace

Layout Inference::layout_of(const Bytes& input, std::uint64_t runs, std::size_t max_size,
                            const Runner& run) {
  if (verdicts_.size() > most_verdicts) verdicts_.clear();
  if (input.size() + trial_growth > max_size) runs = 0;
  const Runner counted = [&](const Bytes& bytes) {
    runs -= runs > 0 ? 1 : 0;
    return run(bytes);
  };
  Layout layout{input};
  std::vector<bool> is_taken(input.size());
  std::vector<EdgeHit> own;
  for (const Field field : candidates_in(input)) {
    if (is_taken[field.offset] || is_taken[field.end() - 1]) continue;
    const std::uint64_t key = key_of(field, input);
    const auto known = verdicts_.find(key);
    Verdict verdict = known != verdicts_.end() ? known->second : Verdict{};
    if (!verdict.span && verdict.tests < tests_per_field && runs > 0) {
      if (own.empty()) std::ranges::copy(counted(input), std::back_inserter(own));
      verdict.span = span_of(field, layout, own, counted);
      ++verdict.tests;
      verdicts_[key] = verdict;
    }
    if (!verdict.span || verdict.span->end > input.size()) continue;
    layout.fields.push_back({field, *verdict.span});
    std::fill_n(is_taken.begin() + static_cast<std::ptrdiff_t>(field.offset), field.size, true);
  }
  return layout;
}

void Inference::remember(const Layout& layout) {
  for (const auto& [field, span] : layout.fields) {
    if (field.read(layout.bytes) == span.size()) verdicts_[key_of(field, layout.bytes)].span = span;
  }
}

}  // namespace braid::structure
