#include <braid/executors/qemu/detail/wrappers.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include <braid/executors/detail/checked_records.hpp>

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

WrapperWatch::WrapperWatch(Emulator::Setup& setup, Emulator& emulator)
    : setup_(setup),
      emulator_(emulator),
      is_in_doubt_(std::ranges::any_of(setup.wrappers, [&](const std::string& wrapper) {
        std::error_code absent;
        return fs::equivalent(wrapper, setup.plan.launch.program, absent);
      })) {}

bool WrapperWatch::ran_only_wrappers() {
  if (!is_in_doubt_) return false;
  const auto is_other_program = [&](const protocol::Module& module) {
    const std::string_view path = module.path.get();
    return path.starts_with('/') && module.name.get().find(".so") == std::string_view::npos &&
           std::ranges::count(setup_.wrappers, path) == 0;
  };
  is_in_doubt_ = std::ranges::none_of(emulator_.channel()->modules.filled(), is_other_program);
  const Outcome outcome = emulator_.job(0).ending.load().outcome;
  return is_in_doubt_ && (outcome == Outcome::exit || outcome == Outcome::crash);
}

bool WrapperWatch::stop_hiding() {
  const auto filters = std::span(emulator_.channel()->module_filters.items)
                           .first(setup_.module_filters.size())
                           .last(setup_.wrappers.size());
  const auto has_read = [](const protocol::ModuleFilter& each) { return checked(each.read_input); };
  if (std::ranges::none_of(filters, has_read) && !ran_only_wrappers()) return false;

  is_in_doubt_ = false;
  setup_.module_filters.resize(setup_.module_filters.size() - setup_.wrappers.size());
  setup_.wrappers.clear();
  emulator_.channel()->modules.claimed = 0;  // They are listed again, as covered.
  return true;
}

}  // namespace braid::detail
