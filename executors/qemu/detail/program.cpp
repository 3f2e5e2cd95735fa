#include <braid/executors/qemu/detail/program.hpp>

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <braid/executors/detail/invocation.hpp>
#include <braid/framework/error.hpp>
#include <braid/framework/files.hpp>
#include <braid/framework/text.hpp>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

Launch plan_launch(const Target& target, const std::string& input_path,
                   const std::string& temporary_folder) {
  const std::string program = find_program(target);
  check_program(program, target.sysroot);

  Launch launch{fs::absolute(program), arguments_for(target, program, input_path),
                environment_for(target, temporary_folder).variables};
  for (const std::uint64_t size : target.fuzzed_arguments) launch.arguments.emplace_back(size, '_');
  return launch;
}

}  // namespace braid::detail
