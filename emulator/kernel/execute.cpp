#include <braid/emulator/kernel/execute.hpp>

#include <filesystem>

#include <braid/base/interpreter_line.hpp>
#include <braid/binary/elf/elf_file.hpp>
#include <braid/emulator/bridge/faults.h>
#include <braid/emulator/bridge/programs.h>
#include <braid/emulator/runtime.hpp>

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

// By Linux's rules, for each string and for all of them with their pointers.
bool is_too_long(const protocol::Launch& launch, std::uint64_t stack_limit) {
  constexpr std::uint64_t longest_string = 32 * page_size;
  std::uint64_t total = launch.program.size() + 1;
  for (const auto* strings : {&launch.arguments, &launch.environment}) {
    for (const std::string& string : *strings) {
      if (string.size() >= longest_string) return true;
      total += string.size() + 1 + sizeof(char*);
    }
  }
  return total > std::clamp<std::uint64_t>(stack_limit / 4, longest_string, 6 << 20);
}

bool has_program_headers(const binary::ElfFile& file) {
  const Elf64_Ehdr& header = file.header();
  const std::size_t size = file.word_size() == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
  return header.e_phentsize == size && header.e_phnum > 0 &&
         header.e_phoff <= file.bytes().size() &&
         header.e_phnum * size <= file.bytes().size() - header.e_phoff;
}

// The error that Linux would find while the old program still lives. QEMU's loader would exit.
Answer error_in(const binary::ElfFile& program, const Paths& paths) {
  if (!has_program_headers(program)) return -ENOEXEC;
  const binary::Segment* name = program.segment(PT_INTERP);
  if (name == nullptr) return std::nullopt;
  if (name->bytes.size() < 2 || name->bytes.size() > PATH_MAX || name->bytes.back() != 0) {
    return -ENOEXEC;
  }
  const std::string path =
      paths.loader_of_next_program(program.interpreter().value_or(""), program.is_big_endian());
  // Archives of firmware often lose the loader's permission to execute, which QEMU does not need.
  if (access(path.c_str(), R_OK) != 0) return -errno;
  const binary::ElfFile loader(path);
  if (loader.bytes().empty()) return -EACCES;
  const bool fits = loader.is_loadable() && has_program_headers(loader) &&
                    protocol::cpu_of(loader) == protocol::cpu_of(program);
  return fits ? Answer() : -ELIBBAD;
}

bool has_emulator(const protocol::GuestCpu* cpu) {
  return cpu != nullptr &&
         (cpu->name == bridge_cpu_name || access(emulator_for(*cpu).c_str(), X_OK) == 0);
}

// To the host, the process's own program is the emulator.
std::string program_at(PathAt path) {
  std::string program = path.directory == AT_FDCWD ? path.name : path.absolute();
  if (program == "/proc/self/exe" || program == "/proc/" + std::to_string(getpid()) + "/exe") {
    program = bridge_program_path();
  }
  return program;
}

}  // namespace

std::variant<protocol::Launch, Answer> launch_for(const Syscall& call, Paths& paths,
                                                  std::uint64_t stack_limit) {
  const PathAt path = call.path();
  auto arguments = load_strings(call.args[call.entry.paths[0].name + 1U]);
  auto environment = load_strings(call.args[call.entry.paths[0].name + 2U]);
  if (path.name == nullptr || !arguments || !environment) return Answer();

  protocol::Launch launch{program_at(path), std::move(*arguments), std::move(*environment)};
  if (launch.arguments.empty()) launch.arguments.emplace_back();  // As Linux does.
  for (int depth = 0; depth <= InterpreterLine::max_scripts; ++depth) {
    const binary::ElfFile file(access(launch.program.c_str(), X_OK) == 0 ? launch.program : "");
    launch.cpu = protocol::cpu_of(file);
    if (has_emulator(launch.cpu) && file.is_loadable()) {
      if (is_too_long(launch, stack_limit)) return Answer(-E2BIG);
      if (const Answer error = error_in(file, paths)) return error;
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

void load_in_place(Runtime& runtime, const protocol::Launch& launch) {
  // Its path may lead through a descriptor that is about to be closed.
  const int program = open(launch.program.c_str(), O_RDONLY);
  runtime.scheduler.current().name.reset();
  runtime.lifecycle.leave_program();

  Modules& modules = runtime.modules;
  modules.enter_space(modules.space_for(launch.program));
  modules.note_opened(launch.program);
  bridge_load_program(program, launch.program.c_str(), StringArray(launch.arguments).get(),
                      StringArray(launch.environment).get());
  // QEMU makes this page executable without the runtime's hearing of it.
  modules.note_protected(Pages::covering(bridge_vdso(), 1), PROT_READ | PROT_EXEC);
}

Result execute(const protocol::Launch& launch, int channel_id, std::string_view heritage) {
  execve(emulator_for(*launch.cpu).c_str(), launch.emulator_arguments().get(),
         launch.emulator_environment(channel_id, heritage).get());
  return -errno;
}

}  // namespace braid::runtime
