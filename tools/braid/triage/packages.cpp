#include "triage/packages.hpp"

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "triage/commands.hpp"

namespace braid {
namespace {

std::vector<std::string> ask_dpkg(const std::string& arguments) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(
      popen(fmt::format("LC_ALL=C dpkg-query {} 2>/dev/null", arguments).c_str(), "re"), pclose);
  std::array<char, 16 << 10> answer;
  return split({answer.data(), pipe ? std::fread(answer.data(), 1, answer.size(), pipe.get()) : 0},
               "\n");
}

// dpkg-query takes a pattern.
std::string literally(std::string_view path) {
  std::string pattern;
  for (const char each : path) {
    if (std::string_view("*?[\\").find(each) != std::string_view::npos) pattern += '\\';
    pattern += each;
  }
  return shell_word(pattern);
}

}  // namespace

std::optional<Package> package_of(const std::string& file, const std::string& sysroot) {
  namespace fs = std::filesystem;
  std::error_code error;
  std::string path = fs::weakly_canonical(file, error);
  const std::string root = sysroot.empty() ? "" : fs::weakly_canonical(sysroot, error);
  if (error || !path.starts_with('/')) return std::nullopt;
  std::string database;
  if (!root.empty() && path.starts_with(root + '/') && fs::exists(root + "/var/lib/dpkg", error)) {
    path.erase(0, root.size());
    database = "--admindir=" + shell_word(root + "/var/lib/dpkg");
  }
  // Where /lib is a link to /usr/lib, the package may list the file under either.
  const std::string twin = path.starts_with("/usr/") ? path.substr(4) : "/usr" + path;
  const std::string base = database.empty() ? "" : root;
  const bool is_merged = fs::equivalent(base + twin, base + path, error);
  for (const std::string& line : ask_dpkg(fmt::format(
           "{} --search {} {}", database, literally(path), is_merged ? literally(twin) : ""))) {
    if (line.starts_with("diversion ") || line.starts_with("local diversion ")) continue;
    const std::string owner = line.substr(0, std::min(line.find(": "), line.find(", ")));
    const std::vector<std::string> version = ask_dpkg(
        fmt::format("{} --show --showformat='${{Version}}' -- {}", database, shell_word(owner)));
    if (!version.empty()) return Package{owner.substr(0, owner.find(':')), version.front()};
  }
  return std::nullopt;
}

}  // namespace braid
