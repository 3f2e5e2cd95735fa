// The file `journal`, through which the instances of a campaign divide their work and tell each
// other of their finds (docs/reference/formats.md).
//
// Each instance appends lines, and replays all lines in the order in which the kernel has put them.
// So all agree on who was first without a lock, and one that dies holds nobody up.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <braid/base/files.hpp>
#include <braid/framework/team/team.hpp>

namespace braid::framework {

class Journal {
 public:
  // A new file in another instance's queue. An empty name means that the queue has to be listed.
  struct News {
    Member member = 0;
    std::string file_name;
  };

  static constexpr std::string_view file_name = "journal";

  // Compacts the file to the lines that still matter. No instance may have it open. Returns false
  // if it was damaged.
  static bool tidy(const std::filesystem::path& folder);

  Journal(const std::filesystem::path& folder, Member self, Member team_size);

  // Whether this instance is the one that runs the stage on the entry with this hash. The first to
  // ask gets the claim, and keeps it for as long as the team is large enough to include it.
  [[nodiscard]] bool claim(std::string_view stage, std::uint64_t hash);
  // As `claim`, but true only once.
  [[nodiscard]] bool claim_once(std::string_view stage, std::uint64_t hash);
  // Records that an entry's input is being replaced, so that the claims on it carry over.
  void equate(std::uint64_t new_hash, std::uint64_t old_hash);
  // These drop the claims of this instance, or of all.
  void forget_own();
  void forget_all();

  void announce(std::string_view entry_name);
  void announce_all();
  // What the others have announced since the last call.
  [[nodiscard]] std::vector<News> news();

 private:
  struct Claim {
    Member owner = 0;
    bool spent = false;
  };

  void append(const std::string& line);
  void catch_up();
  [[nodiscard]] bool replay(const std::string& line);
  [[nodiscard]] Claim claim_on(std::string_view stage, std::uint64_t hash) const;
  std::uint64_t settle_identity(std::uint64_t hash);

  std::filesystem::path path_;
  UniqueFd file_;
  Member self_;
  Member team_size_;
  off_t replayed_ = 0;
  std::string partial_line_;
  std::unordered_map<std::uint64_t, std::uint64_t> identities_;  // By hash.
  std::map<std::string, std::unordered_map<std::uint64_t, Claim>, std::less<>> claims_;
  std::vector<News> news_;
  bool damaged_ = false;
};

}  // namespace braid::framework
