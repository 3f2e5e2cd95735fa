#include <braid/framework/store/saved_state.hpp>

namespace braid::framework {
namespace {

struct Section {
  std::uint64_t owner = 0;
  std::string name;
  Bytes contents;

  void persist(Archive& archive) { archive(owner, name, contents); }
};

struct Checked {
  std::uint64_t hash = 0;
  Bytes payload;

  void persist(Archive& archive) { archive(hash, payload); }
};

}  // namespace

std::optional<SavedState> SavedState::decode(ByteView bytes) {
  Checked file;
  std::vector<Section> sections;
  if (!Archive::load(bytes, file) || content_hash(file.payload) != file.hash ||
      !Archive::load(file.payload, sections)) {
    return std::nullopt;
  }
  SavedState state;
  for (Section& section : sections) {
    state.sections_[{section.owner, section.name}] = std::move(section.contents);
  }
  return state;
}

void SavedState::keep_only(std::string_view name) {
  std::erase_if(sections_, [&](const auto& section) { return section.first.second != name; });
}

Bytes SavedState::encode() const {
  std::vector<Section> sections;
  sections.reserve(sections_.size());
  for (const auto& [key, contents] : sections_) {
    sections.push_back({key.first, key.second, contents});
  }
  Checked file{.payload = Archive::save(sections)};
  file.hash = content_hash(file.payload);
  return Archive::save(file);
}

}  // namespace braid::framework
