#include <braid/framework/team/team.hpp>

#include <charconv>

#include <fmt/core.h>

namespace braid::framework {

Team::Team(const Settings& settings)
    : output_(settings.output),
      instance_(settings.instance),
      size_(static_cast<Member>(settings.jobs)) {}

std::string Team::name(Member member) const {
  if (instance_.empty()) return fmt::format("instance-{}", member);
  return member == first ? instance_ : fmt::format("{}-{}", instance_, member);
}

std::filesystem::path Team::folder(Member member) const {
  return member == first && instance_.empty() ? output_ : output_ / name(member);
}

std::optional<Member> Team::member_called(std::string_view given) const {
  if (given == name(first)) return first;
  Member member = 0;
  std::from_chars(given.begin() + (given.rfind('-') + 1), given.end(), member);
  return member > first && given == name(member) ? std::optional(member) : std::nullopt;
}

std::vector<Member> Team::members() const {
  std::vector<Member> members;
  for (Member member = first; member <= Settings::max_jobs; ++member) {
    std::error_code absent;
    if (member <= size_ || std::filesystem::is_directory(folder(member) / "queue", absent)) {
      members.push_back(member);
    }
  }
  return members;
}

}  // namespace braid::framework
