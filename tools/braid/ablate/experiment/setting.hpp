// A TOML document as a tree of settings that know their lines. Asking one for what it does not hold
// throws an ExperimentError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <braid/framework/declarations.hpp>

#include "ablate/experiment/words.hpp"

namespace braid::ablate {

struct Setting {
  enum class Kind : std::uint8_t { text, integer, fraction, boolean, date, list, table };

  [[nodiscard]] static Setting parse(std::string_view document);

  // Of a table: its settings, in the file's order.
  [[nodiscard]] const std::vector<Setting>& entries() const;
  // Refuses any other key.
  void allow(const Words& keys) const;
  [[nodiscard]] const Setting* find(std::string_view wanted) const;
  // The tables that are written [[wanted]].
  [[nodiscard]] std::vector<Setting> tables(std::string_view wanted) const;

  // Text that is not empty.
  [[nodiscard]] Word text() const;
  // Text, a number or a boolean, as text.
  [[nodiscard]] Word scalar() const;
  [[nodiscard]] std::uint64_t number(Range range) const;
  // A list of words, or text that is split into them.
  [[nodiscard]] std::vector<Word> words() const;

  [[noreturn]] void refuse(std::string_view expected) const;

  std::string key;  // The items of a list have the list's.
  Line line = 1;
  Kind kind = Kind::table;
  std::string value{};
  std::vector<Setting> items{};
};

}  // namespace braid::ablate
