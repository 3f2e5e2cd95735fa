// A team is the instances of one -j campaign. This gives their names and directories. They count
// from 1, and the first has the directory of a fuzzer without -j, so a campaign resumes with any
// -j.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <braid/framework/settings.hpp>

namespace braid::framework {

using Member = std::uint32_t;

class Team {
 public:
  static constexpr Member first = 1;

  // Takes the settings that the user has given, which are also the first instance's.
  explicit Team(const Settings& settings);

  // How many are to run.
  [[nodiscard]] Member size() const { return size_; }

  // "default", "default-2"; for a fuzzer that writes to OUT itself, "instance-1", "instance-2".
  [[nodiscard]] std::string name(Member member) const;
  [[nodiscard]] std::filesystem::path folder(Member member) const;
  [[nodiscard]] std::optional<Member> member_called(std::string_view given) const;

  // The members that are to run, and those that an earlier, larger team has left folders for.
  [[nodiscard]] std::vector<Member> members() const;

 private:
  std::filesystem::path output_;
  std::string instance_;
  Member size_;
};

}  // namespace braid::framework
