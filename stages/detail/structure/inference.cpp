#include <braid/stages/detail/structure/inference.hpp>

#include <algorithm>
#include <iterator>

#include <braid/base/random.hpp>
#include <braid/stages/detail/edge_of.hpp>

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
  using detail::edge_of;
  std::vector<EdgeHit> missing;
  std::ranges::set_difference(wanted, coverage, std::back_inserter(missing), {}, edge_of, edge_of);
  return missing;
}

}  // namespace

// The work on one input.
class Inference::Trial {
 public:
  Trial(Inference& owner, const Bytes& input, std::uint64_t runs, const Runner& run)
      : owner_(owner), layout_{input}, is_taken_(input.size()), runs_left_(runs), run_(run) {}

  Layout layout() && {
    for (const Field field : candidates_in(layout_.bytes)) {
      if (is_taken_[field.offset] || is_taken_[field.end() - 1]) continue;
      const auto known = owner_.verdicts_.find(key_of(field, layout_.bytes));
      const Verdict verdict = known != owner_.verdicts_.end() ? known->second : Verdict{};
      if (verdict.span) {
        if (verdict.span->end <= layout_.bytes.size()) adopt({field, *verdict.span});
      } else if (verdict.tests < tests_per_field && runs_left_ > 0) {
        test(field);
      } else if (verdict.matters) {
        unexplained_.push_back(field);
      }
    }
    return std::move(layout_);
  }

 private:
  std::vector<EdgeHit> lost_by(const Bytes& input, Coverage wanted) {
    runs_left_ -= runs_left_ > 0 ? 1 : 0;
    return missing_from(run_(input), wanted);
  }

  Verdict& verdict_on(Field field) { return owner_.verdicts_[key_of(field, layout_.bytes)]; }

  void adopt(const SizeField& size) {
    verdict_on(size.field).span = size.span;
    layout_.fields.push_back(size);
    std::erase(unexplained_, size.field);
    std::fill_n(is_taken_.begin() + static_cast<std::ptrdiff_t>(size.field.offset), size.field.size,
                true);
  }

  void test(Field field) {
    if (own_.empty()) std::ranges::copy(run_(layout_.bytes), std::back_inserter(own_));
    Bytes raised = layout_.bytes;
    field.write(raised, field.read(raised) + trial_growth);
    const std::vector<EdgeHit> lost = lost_by(raised, own_);
    ++verdict_on(field).tests;
    if (lost.size() < least_loss) return;
    verdict_on(field).matters = true;

    std::vector<SizeField> best;
    std::size_t fewest = lost.size() / 4 + 1;
    for (std::vector<SizeField>& guess : guesses_for(field)) {
      Layout grown = layout_;
      grown.fields.insert(grown.fields.end(), guess.begin(), guess.end());
      grown.replace({guess[0].span.end, guess[0].span.end}, Bytes(trial_growth));
      if (const std::size_t missing = lost_by(grown.bytes, lost).size(); missing < fewest) {
        best = std::move(guess);
        fewest = missing;
      }
      if (fewest == 0) break;
    }
    if (best.empty()) unexplained_.push_back(field);
    for (const SizeField& size : best) adopt(size);
  }

  // A container takes no filler among its children, and a child cannot grow without it. So a field
  // is also tried together with the unexplained ones of its shape that would enclose it.
  [[nodiscard]] std::vector<std::vector<SizeField>> guesses_for(Field field) const {
    std::vector<std::vector<SizeField>> guesses;
    for (const Span span : likely_spans(field, layout_)) {
      std::vector<SizeField> nest = guesses.emplace_back(1, SizeField{field, span});
      for (const Field outer : unexplained_) {
        const std::size_t begin = span.begin - field.offset + outer.offset;
        const Span around{begin, begin + outer.read(layout_.bytes)};
        if (outer.size == field.size && outer.order == field.order && around.begin < span.begin &&
            outer.end() <= field.offset && span.end <= around.end &&
            around.end <= layout_.bytes.size()) {
          nest.push_back({outer, around});
        }
      }
      if (nest.size() > 1) guesses.push_back(std::move(nest));
    }
    return guesses;
  }

  Inference& owner_;
  Layout layout_;
  std::vector<bool> is_taken_;
  std::vector<Field> unexplained_;  // They matter, but no span is known.
  std::vector<EdgeHit> own_;
  std::uint64_t runs_left_;
  const Runner& run_;
};

Layout Inference::layout_of(const Bytes& input, std::uint64_t runs, std::size_t max_size,
                            const Runner& run) {
  if (verdicts_.size() > most_verdicts) verdicts_.clear();
  return Trial(*this, input, input.size() + trial_growth <= max_size ? runs : 0, run).layout();
}

void Inference::remember(const Layout& layout) {
  for (const auto& [field, span] : layout.fields) {
    if (field.read(layout.bytes) == span.size()) verdicts_[key_of(field, layout.bytes)].span = span;
  }
}

}  // namespace braid::structure
