#include <braid/framework/store/entry_name.hpp>

#include <charconv>

namespace braid::framework {
namespace {

// Leaves `value` alone unless the field is the key and a number.
template <class Number>
bool read(std::string_view field, std::string_view key, Number& value) {
  return field.starts_with(key) &&
         std::from_chars(field.begin() + key.size(), field.end(), value).ec == std::errc{};
}

}  // namespace

std::optional<EntryName> EntryName::parse(std::string_view name) {
  EntryName parsed;
  if (!read(name, "id:", parsed.number) || parsed.number > largest_number) return std::nullopt;

  // What follows "orig:" is a seed's own name, which may have fields of its own.
  for (std::size_t comma = name.find(','); comma != std::string_view::npos && !parsed.is_seed;
       comma = name.find(',')) {
    name.remove_prefix(comma + 1);
    const std::string_view field = name.substr(0, name.find(','));
    constexpr std::string_view from_peer = "sync:";
    if (field.starts_with(from_peer)) parsed.peer = field.substr(from_peer.size());
    if (std::uint32_t source = 0; read(field, "src:", source)) parsed.source = source;
    read(field, "time:", parsed.milliseconds);
    read(field, "execs:", parsed.execs);
    parsed.is_seed = field.starts_with("orig:");
    parsed.is_placeholder = field == placeholder_label;
  }
  return parsed;
}

std::string_view field_of(std::string_view name, std::string_view key) {
  while (!name.empty() && !name.starts_with("orig:")) {
    const std::string_view field = name.substr(0, name.find(','));
    if (field.starts_with(key) && field.substr(key.size()).starts_with(':')) {
      return field.substr(key.size() + 1);
    }
    name.remove_prefix(std::min(field.size() + 1, name.size()));
  }
  return {};
}

std::optional<WithHeapCheck> heap_check_for(std::string_view name) {
  if (field_of(name, "check") != "heap") return std::nullopt;
  WithHeapCheck check;
  read(field_of(name, "passed"), "", check.passed_errors);
  return check;
}

}  // namespace braid::framework
