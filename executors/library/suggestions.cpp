#include <braid/executors/library/suggestions.hpp>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include <braid/binary/parsing.hpp>

namespace braid::library {
namespace {

std::string in_lower_case(std::string_view name) {
  std::string lower(name);
  for (char& each : lower) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return lower;
}

// Levenshtein's.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char each : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (each == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

// The names of the lowest cost, which sees them in lower case. Of equals, the shorter is better.
std::vector<std::string> cheapest(const std::vector<std::string>& names, std::size_t count,
                                  const auto& cost_of) {
  constexpr std::size_t longest_name = 200;
  std::set<std::tuple<std::size_t, std::size_t, std::string>> ranked;
  for (const std::string& name : names) {
    if (name.size() <= longest_name)
      ranked.emplace(cost_of(in_lower_case(name)), name.size(), name);
  }
  std::vector<std::string> best;
  for (const auto& [cost, size, name] : ranked) {
    if (best.size() < count) best.push_back(name);
  }
  return best;
}

std::size_t unlikeliness(const std::string& name) {
  using binary::contains_any;
  const bool parses = contains_any(name, {"parse", "decod", "decompress", "uncompress", "inflate",
                                          "unpack", "deserial", "unmarshal", "d2i_", "fuzz"});
  const bool reads =
      contains_any(name, {"read", "load", "open", "from", "scan", "compile", "memory"});
  const bool takes_bytes = contains_any(name, {"memory", "_mem", "buffer", "string", "bytes"});
  const bool is_chore =
      contains_any(name, {"free", "destroy", "delete", "close", "init", "create", "alloc", "set",
                          "get", "write", "dump", "error", "version", "cleanup", "thread", "size",
                          "bound", "update", "abort"}) ||
      name.ends_with("end") || (name.starts_with('_') && !name.starts_with("_z"));
  if (!parses && !reads) return is_chore ? 12 : 8;
  return (is_chore ? 4U : 0U) + (takes_bytes ? 0U : parses ? 1U : 2U);
}

}  // namespace

std::vector<std::string> nearest_names(std::string_view wanted,
                                       const std::vector<std::string>& names) {
  constexpr std::size_t longest_compared = 256;
  constexpr std::size_t cost_of_containing = 2;
  const std::string sought = in_lower_case(wanted.substr(0, longest_compared));
  return cheapest(names, 3, [&](const std::string& name) {
    const std::size_t distance = edit_distance(sought, name);
    const bool contains = name.find(sought) != std::string::npos;
    return contains ? std::min(distance, cost_of_containing) : distance;
  });
}

std::vector<std::string> likely_entry_points(const std::vector<std::string>& names) {
  return cheapest(names, 10, unlikeliness);
}

}  // namespace braid::library
