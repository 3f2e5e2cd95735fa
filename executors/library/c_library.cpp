#include <braid/executors/library/c_library.hpp>

#include <unistd.h>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/binary/elf/exports.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::library {
namespace {

// The usual one comes first.
std::vector<CLibrary> c_libraries_of(const Cpu& cpu) {
  const auto musl = [&](std::string_view variant) {
    return CLibrary{.name = "libc.so",
                    .loader = fmt::format("/lib/ld-musl-{}{}.so.1", cpu.musl_name, variant),
                    .is_its_loader = true};
  };
  const auto uclibc = [&](int version) {
    return CLibrary{fmt::format("libc.so.{}", version),
                    fmt::format("/lib/ld{}-uClibc.so.{}", cpu.word_size == 8 ? "64" : "", version),
                    "__uClibc_main"};
  };
  // "-sf" is for MIPS with floating point in software.
  return {
      {"libc.so.6", std::string(cpu.glibc_loader)}, musl(""), musl("-sf"), uclibc(0), uclibc(1)};
}

// Empty if the library names none.
std::string_view c_library_named_by(const binary::ElfFile& library) {
  for (const unsigned tag : {DT_SONAME, DT_NEEDED}) {
    for (const std::string_view name : binary::dynamic_strings(library, tag)) {
      if (name.starts_with("libc.musl-")) return "libc.so";
      if (name == "libc.so" || name.starts_with("libc.so.")) return name;
    }
  }
  return {};
}

}  // namespace

CLibrary c_library_for(const std::string& name, const binary::ElfFile& library, const Cpu& cpu,
                       const Sysroot& root) {
  const std::string_view named = c_library_named_by(library);
  std::vector<CLibrary> fitting = c_libraries_of(cpu);
  std::erase_if(fitting,
                [&](const CLibrary& each) { return !named.empty() && each.name != named; });
  if (fitting.empty()) {
    executor_support::refuse(
        name, fmt::format("needs the C library {}, and --call knows only glibc, musl and uClibc; "
                          "name a program that uses the library, and drop --call",
                          quoted(named)));
  }
  const auto present = std::ranges::find_if(fitting, [&](const CLibrary& each) {
    Sysroot view = root;
    view.adopt_cross_libraries(each.loader, cpu.is_big_endian);
    return access(view.resolve(each.loader, true).value_or("").c_str(), F_OK) == 0;
  });
  return present != fitting.end() ? *present : fitting.front();
}

}  // namespace braid::library
