// The file `state`: the data that parts declare, as named sections (docs/reference/formats.md). It
// only saves work; a campaign resumes from its inputs without it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include <braid/base/archive.hpp>

namespace braid::framework {

// What the framework itself remembers of an entry.
struct EntryHistory {
  static constexpr std::string_view name = "history";
  std::uint32_t depth = 0;
  std::uint64_t turns = 0;

  void persist(Archive& archive) { archive(depth, turns); }
};

class SavedState {
 public:
  // The owner of data that belongs to no entry. An entry's data is filed under its input's hash.
  static constexpr std::uint64_t campaign = 0;

  // Nothing if the file is damaged.
  [[nodiscard]] static std::optional<SavedState> decode(ByteView bytes);
  [[nodiscard]] Bytes encode() const;

  // Drops all sections of other names.
  void keep_only(std::string_view name);

  template <class... Data>
  void put([[maybe_unused]] std::uint64_t owner, std::tuple<Data...>& data) {
    (put_one(owner, std::get<Data>(data)), ...);
  }

  // Leaves alone whatever was not saved, or was saved with other fields.
  template <class... Data>
  void get([[maybe_unused]] std::uint64_t owner, std::tuple<Data...>& data) const {
    (get_one(owner, std::get<Data>(data)), ...);
  }

  // Nothing if it was not saved, or was saved with other fields.
  template <Persistent Data>
  [[nodiscard]] std::optional<Data> find(std::uint64_t owner) const {
    const auto section = sections_.find({owner, std::string(Data::name)});
    Data data{};
    if (section == sections_.end() || !Archive::load(section->second, data)) return std::nullopt;
    return data;
  }

 private:
  template <class Data>
  void put_one(std::uint64_t owner, Data& data) {
    if constexpr (Persistent<Data>)
      sections_[{owner, std::string(Data::name)}] = Archive::save(data);
  }

  template <class Data>
  void get_one(std::uint64_t owner, Data& data) const {
    if constexpr (Persistent<Data>) {
      const auto section = sections_.find({owner, std::string(Data::name)});
      if (section != sections_.end()) Archive::load(section->second, data);
    }
  }

  std::map<std::pair<std::uint64_t, std::string>, Bytes> sections_;
};

}  // namespace braid::framework
