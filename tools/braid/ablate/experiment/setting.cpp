#include "ablate/experiment/setting.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::ablate {

const std::vector<Setting>& Setting::entries() const {
  if (kind != Kind::table) refuse("a table, such as { name = \"value\" }");
  return items;
}

void Setting::allow(const Words& keys) const {
  for (const Setting& entry : entries()) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    throw ExperimentError(entry.line, fmt::format("there is no key {}{}; {}", quoted(entry.key),
                                                  key.empty() ? "" : " in the table " + quoted(key),
                                                  suggestion(entry.key, keys)));
  }
}

const Setting* Setting::find(std::string_view wanted) const {
  const auto found = std::ranges::find(entries(), wanted, &Setting::key);
  return found == items.end() ? nullptr : &*found;
}

std::vector<Setting> Setting::tables(std::string_view wanted) const {
  const Setting* list = find(wanted);
  if (list == nullptr) return {};
  const auto is_table = [](const Setting& item) { return item.kind == Kind::table; };
  if (list->kind != Kind::list || !std::ranges::all_of(list->items, is_table)) {
    list->refuse(
        fmt::format("tables that each start with [[{}{}]]", key.empty() ? "" : key + ".", wanted));
  }
  return list->items;
}

Word Setting::text() const {
  if (kind != Kind::text || value.empty()) refuse("some text in quotes");
  return {value, line};
}

Word Setting::scalar() const {
  if (kind == Kind::date || kind == Kind::list || kind == Kind::table) refuse("text or numbers");
  return {value, line};
}

std::uint64_t Setting::number(Range range) const {
  std::uint64_t parsed = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), parsed);
  if (kind != Kind::integer || error != std::errc{} || parsed < range.min || parsed > range.max) {
    refuse(fmt::format("a whole number from {} to {}", with_commas(range.min),
                       with_commas(range.max)));
  }
  return parsed;
}

std::vector<Word> Setting::words() const {
  if (kind == Kind::text) return split_words({value, line});
  if (kind != Kind::list) refuse("text in quotes, or a list of words");
  std::vector<Word> all;
  all.reserve(items.size());
  for (const Setting& item : items) all.push_back(item.scalar());
  return all;
}

void Setting::refuse(std::string_view expected) const {
  const std::string found = kind == Kind::text       ? "the text " + quoted(value)
                            : kind == Kind::fraction ? "the decimal " + value
                            : kind == Kind::date     ? "a date or time"
                            : kind == Kind::list     ? (items.empty() ? "an empty list" : "a list")
                            : kind == Kind::table    ? "a table"
                                                     : value;
  throw ExperimentError(line, fmt::format("{} takes {}, not {}", quoted(key), expected, found));
}

}  // namespace braid::ablate
