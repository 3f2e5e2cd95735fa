#include "triage/packages.hpp"

#include <array>
#include <filesystem>

#include <fmt/core.h>

#include <braid/base/process/child_process.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

// Returns the lines that dpkg-query prints. An empty argument is left out.
std::vector<std::string> ask_dpkg(std::vector<std::string> arguments) try {
  std::erase(arguments, "");
  Pipe answer("cannot run dpkg-query");
  const auto dpkg = ChildProcess::shell({.text = R"(LC_ALL=C exec dpkg-query "$@" 2>/dev/null)",
                                         .arguments = std::move(arguments),
                                         .output_fd = answer.writer.get()});
  answer.writer = {};
  std::array<char, 16 << 10> text;
  std::size_t size = 0;
  for (ssize_t more = 0;
       (more = read(answer.reader.get(), text.data() + size, text.size() - size)) > 0;) {
    size += static_cast<std::size_t>(more);
  }
  return split({text.data(), size}, "\n");
} catch (const std::system_error&) {
  return {};
}

// Escapes a path, because dpkg-query takes it for a pattern.
std::string literally(std::string_view path) {
  std::string pattern;
  for (const char each : path) {
    if (std::string_view("*?[\\").find(each) != std::string_view::npos) pattern += '\\';
    pattern += each;
  }
  return pattern;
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
    database = "--admindir=" + root + "/var/lib/dpkg";
  }
  // Where /lib is a link to /usr/lib, the package may list the file under either.
  const std::string twin = path.starts_with("/usr/") ? path.substr(4) : "/usr" + path;
  const std::string base = database.empty() ? "" : root;
  const bool is_merged = fs::equivalent(base + twin, base + path, error);
  for (const std::string& line :
       ask_dpkg({database, "--search", literally(path), is_merged ? literally(twin) : ""})) {
    if (line.starts_with("diversion ") || line.starts_with("local diversion ")) continue;
    const std::string owner = line.substr(0, std::min(line.find(": "), line.find(", ")));
    const std::vector<std::string> version =
        ask_dpkg({database, "--show", "--showformat=${Version}", "--", owner});
    if (!version.empty()) return Package{owner.substr(0, owner.find(':')), version.front()};
  }
  return std::nullopt;
}

}  // namespace braid
