#include <braid/executors/qemu/detail/program.hpp>

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <braid/framework/error.hpp>
#include <braid/framework/files.hpp>
#include <braid/framework/text.hpp>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view input_marker = "@@";

[[noreturn]] void refuse(const std::string& program, std::string_view reason) {
  throw UsageError(fmt::format("the target {} {}", quoted(program), reason));
}

std::string look_up(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* search_path = std::getenv("PATH");
  std::error_code ignored;
  for (const std::string& folder :
       split(search_path != nullptr ? search_path : "/usr/bin:/bin", ":")) {
    const fs::path candidate = fs::path(folder) / name;
    if (fs::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0)
      return candidate;
  }
  refuse(name, fs::is_regular_file(name, ignored)
                   ? fmt::format("is not on PATH; for the file here, write ./{}", printable(name))
                   : "is not on PATH; install it, or give its path");
}

std::string_view cpu_name(std::uint16_t machine) {
  switch (machine) {
    case EM_386:
      return "i386";
    case EM_X86_64:
      return "x32";
    case EM_ARM:
      return "ARM";
    case EM_AARCH64:
      return "AArch64";
    case EM_RISCV:
      return "RISC-V";
    default:
      return "another CPU";
  }
}

void check_loader(const std::string& program, const std::string& loader,
                  const std::string& sysroot) {
  if (access(loader.c_str(), F_OK) == 0 || access((sysroot + loader).c_str(), F_OK) == 0) return;
  refuse(program, fmt::format("needs the loader {}, which is missing; install it, or name a folder "
                              "that has it with --sysroot",
                              quoted(loader)));
}

void check_segments(const std::string& program, int fd, const Elf64_Ehdr& header,
                    const std::string& sysroot) {
  constexpr auto truncated = "is a truncated ELF file; copy or build it again";
  const std::uint64_t file_size = fs::file_size(program);
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    const auto offset = static_cast<off_t>(header.e_phoff + index * sizeof segment);
    if (pread(fd, &segment, sizeof segment, offset) != sizeof segment) refuse(program, truncated);
    if (segment.p_type != PT_LOAD && segment.p_type != PT_INTERP) continue;
    if (segment.p_filesz > file_size || segment.p_offset > file_size - segment.p_filesz) {
      refuse(program, truncated);
    }
    if (segment.p_type == PT_INTERP) {
      std::array<char, PATH_MAX> loader{};
      const std::size_t size = std::min(segment.p_filesz, loader.size() - 1);
      if (pread(fd, loader.data(), size, static_cast<off_t>(segment.p_offset)) > 0) {
        check_loader(program, loader.data(), sysroot);
      }
    }
  }
}

void check_program(const std::string& program, const std::string& sysroot) {
  std::error_code error;
  if (!fs::exists(program, error)) refuse(program, "does not exist; check its path");
  if (!fs::is_regular_file(program)) refuse(program, "is not a file; name the program itself");
  if (access(program.c_str(), X_OK) != 0) refuse(program, "is not executable; chmod +x it");
  const UniqueFd fd(open(program.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) refuse(program, "cannot be read; chmod +r it");

  Elf64_Ehdr header{};
  const ssize_t size = std::max<ssize_t>(read(fd.get(), &header, sizeof header), 0);
  const ByteView start(reinterpret_cast<const std::uint8_t*>(&header),
                       static_cast<std::size_t>(size));
  if (text_of(start).starts_with("#!")) {
    refuse(program, "is a script; name the binary that it runs, or put its interpreter first");
  }
  if (!text_of(start).starts_with(ELFMAG))
    refuse(program, "is not an ELF file; name a Linux binary");
  if (start.size() < sizeof header)
    refuse(program, "is a truncated ELF file; copy or build it again");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) {
    refuse(program, fmt::format("is built for {}, an unsupported CPU; use an x86-64 build",
                                cpu_name(header.e_machine)));
  }
  if (!emulator_can_run(start) || header.e_entry == 0) {
    refuse(program, "is a library or an object file; name a program that uses it");
  }
  check_segments(program, fd.get(), header, sysroot);
}

class Environment {
 public:
  Environment() {
    for (char** each = environ; *each != nullptr; ++each) variables.emplace_back(*each);
  }

  [[nodiscard]] std::optional<std::string> get(const std::string& name) const {
    for (const std::string& variable : variables) {
      if (variable.starts_with(name + "=")) return variable.substr(name.size() + 1);
    }
    return std::nullopt;
  }

  void put(const std::string& assignment) {
    const std::string prefix = assignment.substr(0, assignment.find('=') + 1);
    std::erase_if(variables, [&](const std::string& old) { return old.starts_with(prefix); });
    variables.push_back(assignment);
  }

  std::vector<std::string> variables;
};

// The loader would only mutter about a missing one, and go on without it.
std::string checked_preload(const std::string& library) {
  if (library.find('/') == std::string::npos && access(library.c_str(), R_OK) != 0) return library;
  std::string path = fs::absolute(library);
  if (access(path.c_str(), R_OK) != 0) {
    throw UsageError(fmt::format("cannot read the preload {}; check its path", quoted(library)));
  }
  if (path.find_first_of(": ") != std::string::npos) {
    throw UsageError(
        fmt::format("the loader cannot preload {}; move it to a path without a space "
                    "or a colon",
                    quoted(path)));
  }
  return path;
}

std::vector<std::string> environment_for(const Target& target,
                                         const std::string& temporary_folder) {
  Environment environment;
  environment.put("TMPDIR=" + temporary_folder);
  // Otherwise every run would look up the same symbols again.
  environment.put("LD_BIND_NOW=1");
  if (!target.cwd.empty()) environment.put("PWD=" + fs::absolute(target.cwd).native());
  for (const std::string& assignment : target.environment) environment.put(assignment);

  std::vector<std::string> preloads = split(environment.get("LD_PRELOAD").value_or(""), ": ");
  for (const std::string& library : target.preloads) preloads.push_back(checked_preload(library));
  if (!preloads.empty()) environment.put(fmt::format("LD_PRELOAD={}", fmt::join(preloads, ":")));
  return environment.variables;
}

std::string with_input_path(std::string argument, const std::string& path) {
  for (std::size_t at = argument.find(input_marker); at != std::string::npos;
       at = argument.find(input_marker, at + path.size())) {
    argument.replace(at, input_marker.size(), path);
  }
  return argument;
}

}  // namespace

Launch plan_launch(const Target& target, const std::string& input_path,
                   const std::string& temporary_folder) {
  for (const auto& [flag, folder] :
       {std::pair{"--cwd", target.cwd}, {"--sysroot", target.sysroot}}) {
    std::error_code ignored;
    if (!folder.empty() && !fs::is_directory(folder, ignored)) {
      throw UsageError(
          fmt::format("{} {} is not a directory; check its path", flag, quoted(folder)));
    }
  }
  const std::string program = look_up(target.command.front());
  check_program(program, target.sysroot);

  Launch launch{fs::absolute(program), {}, environment_for(target, temporary_folder)};
  for (const std::string& word : target.command) {
    launch.arguments.push_back(with_input_path(word, input_path));
  }
  if (!target.argv0.empty()) {
    launch.arguments.front() = target.argv0;
  } else if (!target.cwd.empty() && program == target.command.front()) {
    launch.arguments.front() = launch.program;  // A relative path would no longer lead to it.
  }
  for (const std::uint64_t size : target.fuzzed_arguments) launch.arguments.emplace_back(size, '_');
  return launch;
}

bool takes_input_on_stdin(const Target& target) {
  return target.file.empty() && std::ranges::none_of(target.command, [](const std::string& word) {
           return word.find(input_marker) != std::string::npos;
         });
}

std::string find_emulator() {
  constexpr auto name = "braid-qemu-x86_64";
  std::error_code ignored;
  const fs::path beside = fs::read_symlink("/proc/self/exe", ignored).parent_path() / name;
  for (const fs::path& path : {beside, fs::path(BRAID_EMULATOR_DIR) / name}) {
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  throw UsageError(
      fmt::format("the emulator {} is missing; ./dev build makes it", quoted(beside.native())));
}

}  // namespace braid::detail
