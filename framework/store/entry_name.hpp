// What the name of a stored input says of it, in Braid's form and AFL++'s
// (docs/reference/formats.md).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <braid/base/records/execution.hpp>

namespace braid::framework {

struct EntryName {
  // The label of an empty file that keeps the place of an entry which the user has removed.
  static constexpr std::string_view placeholder_label = "removed";
  static constexpr std::uint32_t largest_number = 999'999'999;

  // Nothing unless the name starts with "id:NUMBER".
  [[nodiscard]] static std::optional<EntryName> parse(std::string_view name);

  std::uint32_t number = 0;
  std::string peer{};                     // The instance that it was imported from, if any.
  std::optional<std::uint32_t> source{};  // Its parent's number, or an import's at the peer.
  std::uint64_t milliseconds = 0;
  std::uint64_t execs = 0;
  bool is_seed = false;
  bool is_placeholder = false;
};

// The value of a field such as "by" in a finding's name, or empty. A seed's old name has no fields.
[[nodiscard]] std::string_view field_of(std::string_view name, std::string_view key);

// What it takes to repeat the finding of this name, if only heap checking shows it.
[[nodiscard]] std::optional<WithHeapCheck> heap_check_for(std::string_view name);

}  // namespace braid::framework
