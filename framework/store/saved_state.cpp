#include <braid/framework/store/saved_state.hpp>

namespace braid::framework {
namespace {

using Sections = std::vector<std::pair<std::pair<std::uint64_t, std::string>, Bytes>>;
using HashAndPayload = std::pair<std::uint64_t, Bytes>;

}  // namespace

std::optional<SavedState> SavedState::decode(ByteView bytes) {
  HashAndPayload file;
  Sections sections;
  if (!Archive::load(bytes, file) || content_hash(file.second) != file.first ||
      !Archive::load(file.second, sections)) {
    return std::nullopt;
  }
  SavedState state;
  for (auto& [key, contents] : sections) state.sections_[key] = std::move(contents);
  return state;
}

void SavedState::keep_only(std::string_view name) {
  std::erase_if(sections_, [&](const auto& section) { return section.first.second != name; });
}

Bytes SavedState::encode() const {
  Sections sections(sections_.begin(), sections_.end());
  HashAndPayload file{0, Archive::save(sections)};
  file.first = content_hash(file.second);
  return Archive::save(file);
}

}  // namespace braid::framework
