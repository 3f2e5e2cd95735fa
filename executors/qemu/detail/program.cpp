#include <braid/executors/qemu/detail/program.hpp>

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/qemu/detail/surroundings.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::detail {

using namespace executor_support;

namespace {

namespace fs = std::filesystem;

constexpr auto truncated = "is a truncated ELF file; copy or build it again";

// Of a CPU that there is no emulator for.
std::string_view cpu_name(const Elf32_Ehdr& header) {
  if (header.e_ident[EI_DATA] == ELFDATA2MSB) return "a big-endian CPU";
  switch (header.e_machine) {
    case EM_X86_64:
      return "x32";
    case EM_MIPS:
      return "MIPS";
    case EM_RISCV:
      return "RISC-V";
    default:
      return "another CPU";
  }
}

void check_loader(const std::string& program, const std::string& loader, Sysroot root) {
  const bool named_root = !root.folder.empty();
  root.adopt_cross_libraries(loader);
  if (access(root.resolve(loader, true).value_or("").c_str(), F_OK) == 0) return;
  const CrossLibraries* libraries = cross_libraries_for(loader);
  refuse(program,
         named_root
             ? fmt::format("needs the loader {}, which is not in {}; give --sysroot the folder "
                           "that is its /",
                           quoted(loader), quoted(root.folder))
             : fmt::format("needs the loader {}, which is missing; install {}, or name a "
                           "folder that has it with --sysroot",
                           quoted(loader), libraries != nullptr ? libraries->package : "it"));
}

template <class Header, class Segment>
void check_segments(const std::string& program, int fd, const Sysroot& root, bool check_heap) {
  Header header{};
  if (pread(fd, &header, sizeof header, 0) != sizeof header) refuse(program, truncated);
  if (header.e_entry == 0 || (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
    refuse(program, "is a library or an object file; name a program that uses it");
  }
  const std::uint64_t file_size = fs::file_size(program);
  bool is_static = true;
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    Segment segment{};
    const auto offset = static_cast<off_t>(header.e_phoff + index * sizeof segment);
    if (pread(fd, &segment, sizeof segment, offset) != sizeof segment) refuse(program, truncated);
    if (segment.p_type != PT_LOAD && segment.p_type != PT_INTERP) continue;
    if (segment.p_filesz > file_size || segment.p_offset > file_size - segment.p_filesz) {
      refuse(program, truncated);
    }
    if (segment.p_type == PT_INTERP) {
      is_static = false;
      std::array<char, PATH_MAX> loader{};
      const auto size = std::min<std::size_t>(segment.p_filesz, loader.size() - 1);
      if (pread(fd, loader.data(), size, static_cast<off_t>(segment.p_offset)) > 0) {
        check_loader(program, loader.data(), root);
      }
    }
  }
  if (is_static && check_heap) {
    refuse(program,
           "is statically linked, so --check-heap cannot take the place of its malloc; use a "
           "dynamically linked build, or drop the flag");
  }
}

const protocol::GuestCpu* check_program(const std::string& program, const Sysroot& root,
                                        bool check_heap) {
  const UniqueFd fd(open(program.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) refuse(program, "cannot be read; chmod +r it");

  Elf32_Ehdr header{};
  const ssize_t size = std::max<ssize_t>(read(fd.get(), &header, sizeof header), 0);
  const ByteView start(reinterpret_cast<const std::uint8_t*>(&header),
                       static_cast<std::size_t>(size));
  if (text_of(start).starts_with("#!")) {
    refuse(program, "is a script; name the binary that it runs, or put its interpreter first");
  }
  if (!text_of(start).starts_with(ELFMAG))
    refuse(program, "is not an ELF file; name a Linux binary");
  if (start.size() < sizeof header) refuse(program, truncated);
  const protocol::GuestCpu* cpu = protocol::cpu_of(start);
  if (cpu == nullptr) {
    refuse(program, fmt::format("is built for {}, which has no emulator; use a build for x86-64, "
                                "i386, ARM or AArch64",
                                cpu_name(header)));
  }
  if (header.e_machine == EM_ARM && EF_ARM_EABI_VERSION(header.e_flags) == EF_ARM_EABI_UNKNOWN) {
    refuse(program, "is built for ARM's old ABI; use an EABI build");
  }
  if (cpu->word_size == sizeof(Elf64_Addr)) {
    check_segments<Elf64_Ehdr, Elf64_Phdr>(program, fd.get(), root, check_heap);
  } else {
    check_segments<Elf32_Ehdr, Elf32_Phdr>(program, fd.get(), root, check_heap);
  }
  return cpu;
}

}  // namespace

protocol::Launch plan_launch(const Target& target, const std::string& input_path,
                             const std::string& temporary_folder) {
  const std::string program = find_program(target);
  const protocol::GuestCpu* cpu =
      check_program(program, sysroot_for(target, fs::absolute(program)), target.check_heap);

  protocol::Launch launch{fs::absolute(program), arguments_for(target, program, input_path),
                          environment_for(target, temporary_folder).variables, cpu};
  if (may_bind_early(target)) launch.environment.emplace_back(early_binding);
  for (const std::uint64_t size : target.fuzzed_arguments) launch.arguments.emplace_back(size, '_');
  return launch;
}

}  // namespace braid::detail
