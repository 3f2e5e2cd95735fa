#include <braid/executors/qemu/detail/program.hpp>

#include <filesystem>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/binary/elf/c_library.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::detail {

using namespace executor_support;

namespace {

namespace fs = std::filesystem;

constexpr auto truncated = "is a truncated ELF file; copy or build it again";

// The folder above a file that has the loader, as an unpacked image does. Empty if there is none.
std::string image_around(const std::string& path, const std::string& loader) {
  for (fs::path folder = fs::absolute(path).lexically_normal().parent_path();
       folder.has_relative_path(); folder = folder.parent_path()) {
    const std::optional<std::string> found = Sysroot{folder, {}, {}}.resolve(loader, true);
    if (found && access(found->c_str(), F_OK) == 0) return folder;
  }
  return {};
}

void check_loader(const std::string& program, const std::string& path, const std::string& loader,
                  bool is_big_endian, Sysroot root) {
  const bool named_root = !root.folder.empty();
  root.adopt_cross_libraries(loader, is_big_endian);
  if (access(root.resolve(loader, true).value_or("").c_str(), F_OK) == 0) return;
  if (const std::string image = image_around(path, loader); !image.empty() && !named_root) {
    refuse(program, fmt::format("needs the loader {} of its image; add --sysroot {}",
                                quoted(loader), printable(shell_word(image))));
  }
  const CrossLibraries* libraries = cross_libraries_for(loader, is_big_endian);
  refuse(program,
         named_root
             ? fmt::format("needs the loader {}, which is not in {}; give --sysroot the folder "
                           "that is its /",
                           quoted(loader), quoted(root.folder))
             : fmt::format("needs the loader {}, which is missing; install {}, or name a "
                           "folder that has it with --sysroot",
                           quoted(loader), libraries != nullptr ? libraries->package : "it"));
}

// Errors call the file at `path` by the name `program`.
const protocol::GuestCpu* check_program(const std::string& program, const std::string& path,
                                        const Sysroot& root, bool check_heap) {
  if (access(path.c_str(), R_OK) != 0) refuse(program, "cannot be read; chmod +r it");
  const binary::ElfFile file(path);
  const std::string_view text = text_of(file.bytes());
  if (!text.starts_with(ELFMAG))
    refuse(program, "is not an ELF file; name a Linux binary, or a script that starts with #!");
  if (text.size() < sizeof file.header()) refuse(program, truncated);
  const Elf64_Ehdr& header = file.header();
  const protocol::GuestCpu* cpu = protocol::cpu_of(file);
  if (cpu == nullptr) refuse(program, protocol::why_no_emulator(file));
  if (header.e_machine == EM_ARM && EF_ARM_EABI_VERSION(header.e_flags) == EF_ARM_EABI_UNKNOWN) {
    refuse(program, "is built for ARM's old ABI; use an EABI build");
  }
  if (header.e_entry == 0 || !file.is_loadable()) {
    refuse(program, "is not a program; name one that uses it");
  }
  if (file.is_truncated()) refuse(program, truncated);
  if (const std::optional<std::string> loader = file.interpreter()) {
    check_loader(program, path, *loader, cpu->is_big_endian, root);
  } else if (check_heap && !binary::has_c_librarys_malloc(file)) {
    refuse(program,
           "is statically linked, and has no symbols of the C library's malloc; for --check-heap, "
           "use a build that is not stripped or is dynamically linked");
  }
  return cpu;
}

}  // namespace

protocol::Launch plan_launch(const Target& target, const Executable& executable,
                             const Sysroot& root, const std::string& temporary_folder) {
  // Errors name a binary as the user did.
  const std::string program = executable.scripts.empty() ? find_program(target) : executable.binary;
  const protocol::GuestCpu* cpu =
      check_program(program, executable.binary, root, target.check_heap);

  protocol::Launch launch{executable.binary, executable.arguments,
                          environment_for(target, temporary_folder).variables, cpu};
  if (may_bind_early(target)) launch.environment.emplace_back(early_binding);
  for (const std::uint64_t size : target.fuzzed_arguments) launch.arguments.emplace_back(size, '_');
  return launch;
}

}  // namespace braid::detail
