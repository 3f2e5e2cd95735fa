// An input with the fields that state sizes and offsets in it, as in FrameShift (Green, Le Goues
// and Brown, 2025). Whatever is inserted or deleted, they stay right.
#pragma once

#include <vector>

#include <braid/stages/detail/field.hpp>

namespace braid::structure {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  friend bool operator==(const Span&, const Span&) = default;
};

// The field's value is the size of the span. An offset is the size of all that comes before.
struct SizeField {
  Field field;
  Span span;

  friend bool operator==(const SizeField&, const SizeField&) = default;
};

struct Layout {
  Bytes bytes;
  std::vector<SizeField> fields{};

  [[nodiscard]] ByteView in(Span span) const {
    return ByteView(bytes).subspan(span.begin, span.size());
  }

  // Updates each field whose span holds `old`. A field is forgotten if the edit touches the field
  // itself, or only one end of its span. `with` must not be part of `bytes`.
  void replace(Span old, ByteView with);
};

}  // namespace braid::structure
