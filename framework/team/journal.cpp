#include <braid/framework/team/journal.hpp>

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/core.h>

#include <braid/base/whole_file.hpp>

namespace braid::framework {
namespace {

constexpr Member everyone = 0;

// Each line starts with this many digits of the hash of the rest.
constexpr std::size_t check_digits = 4;

std::string checked(std::string_view text) {
  return fmt::format("{:04x} {}", content_hash(view_of(text)) & 0xffff, text);
}

}  // namespace

bool Journal::tidy(const std::filesystem::path& folder) {
  const Journal old(folder, everyone, 0);
  std::string lines;
  for (const auto& [hash, identity] : old.identities_) {
    if (hash != identity) lines += checked(fmt::format("same {:x} {:x}", hash, identity)) + '\n';
  }
  for (const auto& [stage, claims] : old.claims_) {
    for (const auto& [hash, claim] : claims) {
      lines += checked(fmt::format("take {0:x} {1} {1} {2}", hash, claim.owner, stage)) + '\n';
      if (claim.spent) lines += checked(fmt::format("once {:x} {}", hash, stage)) + '\n';
    }
  }
  replace_file(folder, file_name, view_of(lines));
  return !old.damaged_ && old.partial_line_.empty();
}

Journal::Journal(const std::filesystem::path& folder, Member self, Member team_size)
    : path_(folder / file_name),
      file_(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666)),
      self_(self),
      team_size_(team_size) {
  if (!file_) fail_to_write(path_, errno);
  catch_up();
  news_.clear();
}

bool Journal::claim(std::string_view stage, std::uint64_t hash) {
  const Member owner = claim_on(stage, hash).owner;
  if (owner == everyone || owner > team_size_) {
    append(fmt::format("take {:x} {} {} {}", hash, self_, team_size_, stage));
  }
  return claim_on(stage, hash).owner == self_;
}

bool Journal::claim_once(std::string_view stage, std::uint64_t hash) {
  if (!claim(stage, hash) || claim_on(stage, hash).spent) return false;
  append(fmt::format("once {:x} {}", hash, stage));
  return true;
}

void Journal::equate(std::uint64_t new_hash, std::uint64_t old_hash) {
  append(fmt::format("same {:x} {:x}", new_hash, old_hash));
}

void Journal::forget_own() { append(fmt::format("forget {}", self_)); }

void Journal::forget_all() { append(fmt::format("forget {}", everyone)); }

void Journal::announce(std::string_view entry_name) {
  if (team_size_ > 1) append(fmt::format("found {} {}", self_, entry_name));
}

void Journal::announce_all() { announce({}); }

std::vector<Journal::News> Journal::news() {
  catch_up();
  return std::exchange(news_, {});
}

// A line takes one write, so that the lines of two instances cannot mix. It starts with a line
// break, since a dying instance may leave half a line at any moment.
void Journal::append(const std::string& line) {
  const std::string whole = '\n' + checked(line) + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file_.get(), rest.data(), rest.size()));
    if (written < 0) fail_to_write(path_, errno);
    rest.remove_prefix(static_cast<std::size_t>(written));
  }
  catch_up();
}

void Journal::catch_up() {
  std::array<char, 1 << 16> block;
  for (ssize_t size = 0; (size = pread(file_.get(), block.data(), block.size(), replayed_)) > 0;
       replayed_ += size) {
    for (const char letter : std::span(block).first(static_cast<std::size_t>(size))) {
      if (letter != '\n') {
        partial_line_ += letter;
      } else if (!replay(std::exchange(partial_line_, {}))) {
        damaged_ = true;
        for (Member member = Team::first; member <= team_size_; ++member) {
          if (member != self_) news_.push_back({member, {}});  // The line may have been a find.
        }
      }
    }
  }
}

bool Journal::replay(const std::string& line) {
  if (line.size() <= check_digits) return line.empty();
  const std::string_view text = std::string_view(line).substr(check_digits + 1);
  if (line != checked(text)) return false;

  // What is missing reads as empty, or as 0.
  std::istringstream words{std::string(text)};
  std::string verb;
  std::string name;
  std::uint64_t hash = 0;
  Member member = 0;
  words >> verb;
  if (verb == "take") {
    Member team_size = 0;
    std::getline((words >> std::hex >> hash >> std::dec >> member >> team_size).ignore(), name);
    Member& owner = claims_[name][settle_identity(hash)].owner;
    if (owner == everyone || owner > team_size) owner = member;
  } else if (verb == "once") {
    std::getline((words >> std::hex >> hash).ignore(), name);
    claims_[name][settle_identity(hash)].spent = true;
  } else if (verb == "same") {
    std::uint64_t old_hash = 0;
    words >> std::hex >> hash >> old_hash;
    identities_.try_emplace(hash, settle_identity(old_hash));
  } else if (verb == "forget") {
    words >> member;
    for (auto& [stage, claims] : claims_) {
      std::erase_if(claims,
                    [&](auto& each) { return member == everyone || member == each.second.owner; });
    }
  } else if (verb == "found") {
    std::getline((words >> member).ignore(), name);
    if (member != self_) news_.push_back({member, name});
  }
  return true;
}

// An entry's identity is the hash of its first input. Returns the identity for a hash, which never
// changes afterwards.
std::uint64_t Journal::settle_identity(std::uint64_t hash) {
  return identities_.try_emplace(hash, hash).first->second;
}

Journal::Claim Journal::claim_on(std::string_view stage, std::uint64_t hash) const {
  const auto identity = identities_.find(hash);
  const auto claims = claims_.find(stage);
  if (identity == identities_.end() || claims == claims_.end()) return {};
  const auto claim = claims->second.find(identity->second);
  return claim == claims->second.end() ? Claim{} : claim->second;
}

}  // namespace braid::framework
