#include <braid/binary/elf/elf_file.hpp>

#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::binary {
namespace {

// Each field is a value and its size.
std::string big_endian(std::initializer_list<std::pair<std::uint32_t, int>> fields) {
  std::string bytes;
  for (auto [value, size] : fields) {
    while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  }
  return bytes;
}

std::string big_endian_words(std::initializer_list<std::uint32_t> words) {
  std::string bytes;
  for (const std::uint32_t word : words) bytes += big_endian({{word, 4}});
  return bytes;
}

TEST_CASE("a big-endian 32-bit file without sections is read") {
  constexpr std::uint32_t base = 0x400000;
  std::string bytes = std::string("\177ELF\1\2\1").append(9, '\0');
  bytes += big_endian({{ET_EXEC, 2}, {EM_MIPS, 2}});
  bytes += big_endian_words({EV_CURRENT, base + 8, 52, 0, 0});
  bytes += big_endian({{52, 2}, {32, 2}, {2, 2}, {0, 2}, {0, 4}});
  bytes += big_endian_words({PT_LOAD, 0, base, base, 204, 204, PF_R | PF_X, 4096});
  bytes += big_endian_words({PT_DYNAMIC, 116, base + 116, base + 116, 40, 40, PF_R, 4});
  bytes += big_endian_words(
      {DT_REL, base + 156, DT_RELSZ, 8, DT_SYMTAB, base + 164, DT_STRTAB, base + 196, DT_NULL, 0});
  bytes += big_endian_words({0x410000, ELF32_R_INFO(1, R_MIPS_JUMP_SLOT)});
  bytes += big_endian_words({0, 0, 0, 0, 1, 0, 0, 0});
  bytes += std::string("\0puts\0\0\0", 8);

  const test::TempDir folder;
  const ElfFile file(folder.write("mips", bytes));
  CHECK(file.is_big_endian());
  CHECK(!file.is_truncated());
  CHECK(file.header().e_machine == EM_MIPS);
  CHECK(file.offset_at(file.header().e_entry) == 8U);
  const std::vector<Relocation> relocations = file.relocations();
  REQUIRE(relocations.size() == 1);
  CHECK(relocations[0].address == 0x410000);
  CHECK(std::string(relocations[0].symbol) == "puts");
  CHECK(ElfFile(folder.write("short", bytes.substr(0, 200))).is_truncated());
}

TEST_CASE("a library that has lost its sections has the same functions") {
  const auto functions_of = [](const ElfFile& file) {
    std::vector<std::pair<std::string, std::uint64_t>> all;
    for (const Symbol& each : file.function_symbols()) all.emplace_back(each.name, each.address);
    return all;
  };
  for (const std::string system : {"mips-linux-gnu", "arm-linux-gnueabihf"}) {
    CAPTURE(system);
    const std::string path = "/usr/" + system + "/lib/libc.so.6";
    std::string bytes = test::contents_of(path);
    bytes.replace(offsetof(Elf32_Ehdr, e_shoff), 4, 4, '\0');
    bytes.replace(offsetof(Elf32_Ehdr, e_shnum), 4, 4, '\0');
    const test::TempDir folder;
    const auto functions = functions_of(ElfFile(folder.write("stripped", bytes)));
    CHECK(functions.size() > 1000);
    CHECK((functions == functions_of(ElfFile(path))));
  }
}

TEST_CASE("a static program has no interpreter, and relocations for its IFUNCs") {
  const ElfFile file(test::target("report/hashed_static"));
  CHECK(!file.interpreter());
  const std::vector<Relocation> relocations = file.relocations();
  REQUIRE(!relocations.empty());
  for (const Relocation& each : relocations) CHECK(file.code_at(each.addend) != nullptr);
}

TEST_CASE("a Thumb function's symbol has the address of its first byte") {
  const ElfFile file(test::target("report/named_thumb"));
  CHECK(file.interpreter().value_or("") == "/lib/ld-linux-armhf.so.3");
  const std::vector<Symbol> functions = file.function_symbols();
  const auto found = std::ranges::find(functions, "measure", &Symbol::name);
  REQUIRE(found != functions.end());
  CHECK(found->is_thumb);
  CHECK(found->address % 2 == 0);
}

}  // namespace
}  // namespace braid::binary
