#include <braid/emulator/kernel/execute.hpp>

#include <filesystem>

#include <braid/base/interpreter_line.hpp>
#include <braid/binary/elf/elf_file.hpp>

namespace braid::runtime {
namespace {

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
  for (int depth = 0; depth <= InterpreterLine::max_scripts; ++depth) {
    const binary::ElfFile file(access(launch.program.c_str(), X_OK) == 0 ? launch.program : "");
    launch.cpu = protocol::cpu_of(file);
    if (launch.cpu != nullptr && file.is_loadable() &&
        access(emulator_for(*launch.cpu).c_str(), X_OK) == 0) {
      return launch;
    }
    const std::optional<InterpreterLine> line = InterpreterLine::of(text_of(file.bytes()));
    if (!line) {
      // The kernel would take the host's interpreter.
      return depth > 0 && paths.sealed() ? Answer(file.bytes().empty() ? -ENOENT : -ENOEXEC)
                                         : Answer();
    }
    line->apply(std::string(paths.for_guest(launch.program)), launch.arguments);
    launch.program = paths.on_host({AT_FDCWD, line->interpreter.c_str()}, true).value_or("");
  }
  return Answer(-ELOOP);
}

Result execute(const protocol::Launch& launch, int channel_id, std::string_view heritage) {
  execve(emulator_for(*launch.cpu).c_str(), launch.emulator_arguments().get(),
         launch.emulator_environment(channel_id, heritage).get());
  return -errno;
}

}  // namespace braid::runtime
