#include <braid/emulator/kernel/execute.hpp>

#include <filesystem>

#include <braid/binary/elf/elf_file.hpp>

namespace braid::runtime {
namespace {

// The kernel's limits.
constexpr int max_interpreters = 4;
constexpr std::size_t longest_interpreter_line = 256;

std::optional<std::vector<std::string>> load_strings(Address array) {
  std::vector<std::string> strings;
  for (; array != 0; array += bridge_word_size) {
    const auto pointer = load_word(array);
    if (pointer == Address{0}) break;
    const char* string = pointer ? bridge_string(*pointer) : nullptr;
    if (string == nullptr) return std::nullopt;
    strings.emplace_back(string);
  }
  return strings;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

// "#!INTERPRETER [ARGUMENT]" runs INTERPRETER [ARGUMENT] SCRIPT ARGUMENTS...
void go_through_interpreter(protocol::Launch& launch, std::string_view start, const Paths& paths) {
  const std::string_view line = trimmed(start.substr(2, start.find('\n') - 2));
  const std::string_view interpreter = line.substr(0, line.find_first_of(" \t"));
  const std::string_view argument = trimmed(line.substr(interpreter.size()));
  std::vector<std::string> arguments = {std::string(interpreter)};
  if (!argument.empty()) arguments.emplace_back(argument);
  arguments.emplace_back(paths.for_guest(launch.program));
  if (!launch.arguments.empty()) {
    arguments.insert(arguments.end(), launch.arguments.begin() + 1, launch.arguments.end());
  }
  launch.program = interpreter;
  launch.arguments = std::move(arguments);
}

// This emulator, or one beside it.
std::string emulator_for(const protocol::GuestCpu& cpu) {
  constexpr auto own = "/proc/self/exe";
  if (cpu.name == bridge_cpu_name) return own;
  std::error_code no_proc;
  return std::filesystem::read_symlink(own, no_proc)
      .replace_filename(std::string("braid-qemu-").append(cpu.name));
}

}  // namespace

std::variant<protocol::Launch, Answer> launch_for(const Syscall& call, Paths& paths) {
  const PathAt path = call.path();
  auto arguments = load_strings(call.args[call.entry.paths[0].name + 1U]);
  auto environment = load_strings(call.args[call.entry.paths[0].name + 2U]);
  if (path.name == nullptr || !arguments || !environment) return Answer();

  protocol::Launch launch{path.directory == AT_FDCWD ? path.name : path.absolute(),
                          std::move(*arguments), std::move(*environment)};
  if (launch.program == "/proc/self/exe" ||
      launch.program == "/proc/" + std::to_string(getpid()) + "/exe") {
    launch.program = bridge_program_path();
  }
  for (int depth = 0; depth <= max_interpreters; ++depth) {
    const binary::ElfFile file(access(launch.program.c_str(), X_OK) == 0 ? launch.program : "");
    const std::string_view start = text_of(file.bytes()).substr(0, longest_interpreter_line);
    launch.cpu = protocol::cpu_of(file);
    if (launch.cpu != nullptr && file.is_loadable() &&
        access(emulator_for(*launch.cpu).c_str(), X_OK) == 0) {
      return launch;
    }
    if (!start.starts_with("#!")) {
      // The kernel would take the host's interpreter.
      return depth > 0 && paths.sealed() ? Answer(start.empty() ? -ENOENT : -ENOEXEC) : Answer();
    }
    go_through_interpreter(launch, start, paths);
    launch.program = paths.on_host({AT_FDCWD, launch.program.c_str()}, true).value_or("");
  }
  return Answer(-ELOOP);
}

Result execute(const protocol::Launch& launch, int channel_id, std::string_view heritage) {
  execve(emulator_for(*launch.cpu).c_str(), launch.emulator_arguments().get(),
         launch.emulator_environment(channel_id, heritage).get());
  return -errno;
}

}  // namespace braid::runtime
