#include <braid/executors/qemu/detail/wrappers.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

// BusyBox is not among them, because it is often the parser too.
constexpr std::array<std::string_view, 14> wrapper_names = {
    "sh",  "ash", "bash", "dash",  "ksh",    "ksh93",  "mksh",
    "zsh", "env", "nice", "nohup", "setsid", "stdbuf", "timeout"};

// Whether the first operand is the input, or there is none, as in `bash -n @@` and `bash`.
bool takes_input_as_code(const Target& target, const std::vector<std::string>& arguments,
                         std::string_view input_path) {
  bool is_command = false;
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    const std::string& word = arguments[index];
    if (!word.starts_with('-') && !word.starts_with('+')) {
      return !is_command && (word == target.file || word.find(input_path) != std::string::npos);
    }
    if (word.starts_with("--")) continue;
    is_command = is_command || word.find('c') != std::string::npos;
    if (word.ends_with('o') || word.ends_with('O')) ++index;  // An option's name follows.
  }
  return true;
}

}  // namespace

std::vector<std::string> wrappers_of(const Target& target,
                                     const executor_support::Executable& executable,
                                     const Sysroot& root, std::string_view input_path) {
  std::set<std::string> wrappers;
  std::error_code absent;
  const auto consider = [&](const std::string& path) {
    const fs::path file = fs::canonical(path, absent);
    if (std::ranges::count(wrapper_names, file.filename().native()) > 0) wrappers.insert(file);
  };
  consider(executable.binary);
  for (const char* folder : {"/bin/", "/usr/bin/"}) {
    for (const std::string_view name : wrapper_names) {
      consider(root.resolve(std::string(folder).append(name), true).value_or(""));
    }
  }
  if (takes_input_as_code(target, executable.arguments, input_path)) {
    wrappers.erase(fs::canonical(executable.binary, absent));
  }
  return {wrappers.begin(), wrappers.end()};
}

}  // namespace braid::detail
