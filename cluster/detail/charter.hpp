// What a campaign is for. The node that creates a campaign leaves its charter on the server, and
// every other node compares that with its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <braid/framework/settings.hpp>

namespace braid::detail::cluster {

struct Charter {
  std::uint64_t version = 0;
  std::uint64_t epoch = 0;      // Random, so it differs when a server has lost the campaign.
  std::uint64_t program = 0;    // The hash of its file.
  std::uint64_t arguments = 0;  // A hash of all else that gives an input its meaning.
  std::string summary;          // The command, for people.

  [[nodiscard]] static Charter of(const Target& target, std::uint64_t program_hash);

  // One line, with nothing that JSON would need escaped.
  [[nodiscard]] std::string encode() const;

  // Nothing if the text is no charter. Of another version's charter, only the version is read.
  [[nodiscard]] static std::optional<Charter> decode(std::string_view text);

  // Why a node with this charter cannot join that campaign, as the end of a sentence, if it cannot.
  [[nodiscard]] std::optional<std::string> conflict_with(const Charter& campaign) const;
};

}  // namespace braid::detail::cluster
