#include <braid/stages/detail/structure/layout.hpp>

#include <algorithm>

namespace braid::structure {

void Layout::replace(Span old, ByteView with) {
  const std::size_t growth = with.size() - old.size();  // It wraps round for a deletion.
  const auto holds_edit = [&](Span span) { return span.begin <= old.begin && old.end <= span.end; };
  const auto is_touched = [&](Span span) { return span.begin < old.end && old.begin < span.end; };
  std::erase_if(fields, [&](const SizeField& each) {
    return is_touched({each.field.offset, each.field.end()}) ||
           (is_touched(each.span) && !holds_edit(each.span));
  });
  for (auto& [field, span] : fields) {
    if (holds_edit(span)) {
      field.write(bytes, field.read(bytes) + growth);
      span.end += growth;
    } else if (span.begin >= old.end) {
      span = {span.begin + growth, span.end + growth};
    }
    if (field.offset >= old.end) field.offset += growth;
  }
  const auto at = [this](std::size_t offset) {
    return bytes.begin() + static_cast<std::ptrdiff_t>(offset);
  };
  bytes.insert(bytes.erase(at(old.begin), at(old.end)), with.begin(), with.end());
}

}  // namespace braid::structure
