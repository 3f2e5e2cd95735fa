// A manifest says which target a campaign fuzzes. The node that creates a campaign stores its
// manifest on the server, and every other node compares that with its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <braid/framework/settings.hpp>

namespace braid::detail::cluster {

struct Manifest {
  std::uint64_t version = 0;
  std::uint64_t epoch = 0;      // Random, so it differs when a server has lost the campaign.
  std::uint64_t program = 0;    // The hash of the program's file.
  std::uint64_t arguments = 0;  // A hash of all else that gives an input its meaning.
  std::string summary;          // The command, for people.

  [[nodiscard]] static Manifest of(const Target& target, std::uint64_t program_hash);

  // One line, with nothing that JSON would need escaped.
  [[nodiscard]] std::string encode() const;

  // Nothing if the text is no manifest. Of another version's manifest, only the version is read.
  [[nodiscard]] static std::optional<Manifest> decode(std::string_view text);

  // Why a node with this manifest cannot join that campaign, as the end of a sentence, if it
  // cannot.
  [[nodiscard]] std::optional<std::string> conflict_with(const Manifest& campaign) const;
};

}  // namespace braid::detail::cluster
