// The instances of one -j campaign, and where each has its directory. They count from 1, and the
// first has the directory that a fuzzer without -j has, so a campaign resumes with any number.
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

  // From the settings that the user has given, which are also the first instance's.
  explicit Team(const Settings& settings);

  // How many are to run.
  [[nodiscard]] Member size() const { return size_; }

  // "default", "default-2"; for a fuzzer that writes to OUT itself, "instance-1", "instance-2".
  [[nodiscard]] std::string name(Member member) const;
  [[nodiscard]] std::filesystem::path folder(Member member) const;
  [[nodiscard]] std::optional<Member> member_called(std::string_view given) const;

  // Those that are to run, and those of an earlier, larger team.
  [[nodiscard]] std::vector<Member> members() const;

 private:
  std::filesystem::path output_;
  std::string instance_;
  Member size_;
};

}  // namespace braid::framework

namespace braid::detail {
using namespace framework;  // Until every caller has moved.
}
