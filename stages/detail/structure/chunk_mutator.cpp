#include <braid/stages/detail/structure/chunk_mutator.hpp>

#include <algorithm>
#include <array>
#include <optional>

#include <braid/stages/mutators.hpp>

namespace braid::structure {
namespace {

constexpr std::size_t longest_header = 16;

// What a chunk has before its size and after its span is not known. Together they fill the gap up
// to the next size of that shape, and without one the usual forms are guessed.
std::optional<Span> chunk_of(const SizeField& size, const Layout& layout, Random& random) {
  const auto& [field, span] = size;
  if (span.begin + 2 < field.offset || span.begin > field.end() + 4 || span.end < field.end())
    return std::nullopt;
  using Frame = std::pair<std::size_t, std::size_t>;
  constexpr std::array<Frame, 6> usual = {{{0, 0}, {4, 0}, {2, 0}, {1, 0}, {0, 4}, {0, 8}}};
  Frame frame = random.pick(usual);
  for (const auto& [next, its_span] : layout.fields) {
    const std::size_t gap = next.offset - span.end;
    if (next.size == field.size && next.order == field.order && gap <= longest_header)
      frame = random.one_in(2) ? Frame{gap, 0} : Frame{0, gap};
  }
  const Span chunk{field.offset - std::min(frame.first, field.offset), span.end + frame.second};
  return chunk.end <= layout.bytes.size() ? std::optional(chunk) : std::nullopt;
}

Span part_of(Span whole, Random& random) {
  const std::size_t size = std::min(whole.size(), random.between(1, 2U << random.below(7)));
  const std::size_t begin =
      random.one_in(3) ? whole.end - size : random.between(whole.begin, whole.end - size);
  return {begin, begin + size};
}

Bytes repeated(ByteView bytes, std::size_t times) {
  Bytes all;
  while (times-- > 0) all.insert(all.end(), bytes.begin(), bytes.end());
  return all;
}

// Mostly once more, and sometimes often enough to fill a table of fixed size.
std::size_t some_copies(Random& random) {
  return random.one_in(8) ? random.between(2, 2U << random.below(8)) : 2;
}

// Changes, deletes or repeats a part of the span.
std::pair<Span, Bytes> content_edit(const Layout& layout, Span span, std::size_t max_size,
                                    const Tokens& tokens, Random& random) {
  const Span part = part_of(span, random);
  const ByteView old = layout.in(part);
  switch (old.empty() ? 0 : random.below(6)) {
    case 0: {
      const std::uint8_t filler = random.one_in(2) ? 0 : random.byte();
      return {{part.end, part.end}, Bytes(random.between(1, 2U << random.below(11)), filler)};
    }
    case 1:
      return {{part.end, part.end}, repeated(old, some_copies(random) - 1)};
    case 2:
      return {part, {}};
    case 3:
      return {{part.begin, span.end}, {}};
    default:
      Bytes changed(old.begin(), old.end());
      mutate_once(changed, max_size, random, tokens);
      return {part, std::move(changed)};
  }
}

}  // namespace

void ChunkMutator::collect(const Layout& layout, Random& random) {
  constexpr std::size_t capacity = 1024;
  constexpr std::size_t longest = 4096;
  constexpr int tries = 4;
  for (int left = layout.fields.empty() ? 0 : tries; left > 0; --left) {
    const std::optional<Span> chunk = chunk_of(random.pick(layout.fields), layout, random);
    if (!chunk || chunk->size() > longest) continue;
    const ByteView bytes = layout.in(*chunk);
    const auto is_same = [&](const Bytes& other) { return std::ranges::equal(other, bytes); };
    if (std::ranges::any_of(chunks_, is_same)) continue;
    (chunks_.size() < capacity ? chunks_.emplace_back() : random.pick(chunks_))
        .assign(bytes.begin(), bytes.end());
  }
}

ChunkMutator::Edit ChunkMutator::chunk_edit(const Layout& layout, Span chunk, std::size_t max_size,
                                            const Tokens& tokens, Random& random) const {
  const ByteView own = layout.in(chunk);
  if (random.one_in(5)) return {chunk, {}};
  if (random.one_in(4) || chunks_.empty())
    return {chunk, repeated(own, std::min(some_copies(random), max_size / own.size()))};

  Bytes other = random.pick(chunks_);
  // A token may be the tag of a chunk that no entry has yet.
  const ByteView tag = tokens.pick(random);
  const std::size_t place = random.one_in(2) ? 0 : tag.size();
  if (random.one_in(3) && place + tag.size() <= other.size())
    std::ranges::copy(tag, other.begin() + static_cast<std::ptrdiff_t>(place));
  if (!random.one_in(3))
    other.insert(random.one_in(2) ? other.begin() : other.end(), own.begin(), own.end());
  return {chunk, std::move(other)};
}

Layout ChunkMutator::mutant_of(Layout layout, std::size_t max_size, const Tokens& tokens,
                               Random& random) const {
  constexpr std::size_t most_edits = 3;
  for (std::size_t left = random.between(1, most_edits); left > 0 && !layout.fields.empty();
       --left) {
    const SizeField size = random.pick(layout.fields);
    Edit edit;
    if (const auto chunk = random.one_in(2) ? chunk_of(size, layout, random) : std::nullopt) {
      edit = chunk_edit(layout, *chunk, max_size, tokens, random);
    } else {
      std::tie(edit.old, edit.with) = content_edit(layout, size.span, max_size, tokens, random);
    }
    const std::size_t resulting = layout.bytes.size() - edit.old.size() + edit.with.size();
    if (resulting > 0 && resulting <= max_size) layout.replace(edit.old, edit.with);
  }
  return layout;
}

}  // namespace braid::structure
