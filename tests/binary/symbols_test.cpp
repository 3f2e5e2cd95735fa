#include <braid/binary/symbols.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <random>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "support/targets.hpp"

namespace braid::binary {
namespace {

using test::contains;
using test::run_command;

const std::map<std::string, InstructionSet> compilers = {
    {"x86_64", InstructionSet::x86_64}, {"clang", InstructionSet::x86_64},
    {"i386", InstructionSet::x86_32},   {"thumb", InstructionSet::thumb},
    {"arm", InstructionSet::arm},       {"aarch64", InstructionSet::aarch64},
    {"mips", InstructionSet::mips},     {"mips16", InstructionSet::mips16}};

std::string named(const std::string& variant) { return test::target("report/named_" + variant); }

Function function_named(const ModuleFile& file, std::string_view name) {
  const auto found = std::ranges::find(file.functions(), name, &Function::name);
  REQUIRE(found != file.functions().end());
  return *found;
}

Instruction call_of_puts(const ModuleFile& file, std::uint32_t function) {
  const std::vector<Instruction> listing = file.listing(function, 0, 100);
  const auto found = std::ranges::find_if(listing, [&](const Instruction& each) {
    return is_among(file.callee_of(each), {"puts@plt", "puts"});
  });
  REQUIRE(found != listing.end());
  return *found;
}

std::string frames_of_puts(const std::string& path) {
  const ModuleFile file(path);
  std::string text;
  const Instruction call = call_of_puts(file, function_named(file, "measure").begin);
  for (const auto& [function, source, line, column] : file.frames_at(call.offset)) {
    CHECK(source == BRAID_SOURCE_DIR "/tests/tools/report/targets/named.c");
    text += fmt::format("{}:{} ", function, line);
  }
  return text;
}

TEST_CASE("functions, lines and inlined frames are found for every CPU") {
  for (const auto& each : compilers) {
    CAPTURE(each.first);
    CHECK(frames_of_puts(named(each.first)) == "announce:6 measure:12 ");
  }
}

TEST_CASE("stripped code has the same functions and instructions, under other names") {
  for (const auto& each : compilers) {
    CAPTURE(each.first);
    const ModuleFile full(named(each.first));
    const ModuleFile stripped(named(each.first + "_stripped"));
    CHECK(stripped.statements().empty());
    for (const char* name : {"main", "measure"}) {
      const Function known = function_named(full, name);
      const Function* found = stripped.function_at(known.end - 1);
      REQUIRE(found != nullptr);
      CHECK(found->begin == known.begin);
      // MIPS keeps a symbol for each function that has an entry in its GOT.
      const bool keeps_name = each.first.starts_with("mips") && found->has_symbol;
      CHECK(found->name ==
            (keeps_name ? name : fmt::format("sub_{:x}", *full.address_of(known.begin))));
      for (const Instruction& instruction : full.listing(known.begin, 0, 12)) {
        CHECK(instruction.set == each.second);
        CHECK(stripped.instruction_at(instruction.offset)->text() == instruction.text());
      }
    }
    const Instruction call = call_of_puts(stripped, function_named(full, "measure").begin);
    CHECK(call.flow == Flow::call);
    const std::vector<Instruction> around = stripped.listing(call.offset, 3, 1);
    REQUIRE(around.size() == 5);
    CHECK(around[3].offset == call.offset);
  }
}

TEST_CASE("a Thumb instruction has the condition of its IT block") {
  const ModuleFile file(named("thumb_stripped"));
  const auto listing =
      file.listing(function_named(ModuleFile(named("thumb")), "measure").begin, 0, 100);
  const auto it = std::ranges::find_if(
      listing, [](const Instruction& each) { return each.mnemonic.starts_with("it"); });
  REQUIRE(it != listing.end());
  CHECK(!it->conditional);
  CHECK(file.instruction_at(it->end())->conditional);
}

TEST_CASE("addresses are those that binutils show, and names are demangled") {
  Symbols symbols;
  const Module module{1, "fixed", named("fixed")};
  const Place place = symbols.place(module, function_named(symbols.file(module), "main").begin);
  CHECK(contains(run_command({"nm", module.path}).out, fmt::format("{:x} T main", place.address)));
  CHECK(place.where() == fmt::format("fixed+{:#x}", place.address));
  CHECK(place.source() == "main at " BRAID_SOURCE_DIR "/tests/tools/report/targets/named.c:16");
  CHECK(symbols.file(module).extent().begin == 0x400000);
  CHECK(symbols.place({1, "[anonymous]", "[anonymous]"}, 16).where() == "[anonymous]+0x10");

  const ModuleFile cxx(named("cxx"));
  const Function area = function_named(cxx, "shapes::Square::area(long) const");
  CHECK(cxx.frames_at(area.begin).at(0).function == area.name);
}

TEST_CASE("a separate debug file is found by its link or its build id, if it matches") {
  const test::TempDir root;
  const auto objcopy = [&](const test::Words& words) {
    REQUIRE(run_command(test::operator+({"objcopy"}, words), root.path()).status == 0);
  };
  objcopy({"--only-keep-debug", named("fixed"), "linked.debug"});
  objcopy({"--strip-all", "--add-gnu-debuglink=linked.debug", named("fixed"), "linked"});
  CHECK(frames_of_puts(root / "linked") == "announce:6 measure:12 ");
  objcopy({"--only-keep-debug", named("cxx"), "linked.debug"});
  CHECK(ModuleFile(root / "linked").statements().empty());

  const std::string notes = run_command({"readelf", "-n", named("x86_64")}).out;
  const std::string id = notes.substr(notes.find("Build ID: ") + 10, 40);
  const std::string stored = root.write(
      fmt::format("usr/lib/debug/.build-id/{}/{}.debug", id.substr(0, 2), id.substr(2)), "");
  objcopy({"--only-keep-debug", "--compress-debug-sections", named("x86_64"), stored});
  objcopy({"--strip-all", named("x86_64"), root.write("usr/bin/by_id", "")});
  CHECK(frames_of_puts(root / "usr/bin/by_id") == "announce:6 measure:12 ");
}

TEST_CASE("a file without section headers still has its functions and imports") {
  const test::TempDir folder;
  std::string bytes = test::contents_of(named("x86_64_stripped"));
  bytes.replace(40, 8, 8, '\0').replace(60, 4, 4, '\0');  // e_shoff; e_shnum and e_shstrndx.
  const ModuleFile file(folder.write("bare", bytes));
  const Function known = function_named(ModuleFile(named("x86_64")), "measure");
  const Function* found = file.function_at(call_of_puts(file, known.begin).offset);
  REQUIRE(found != nullptr);
  CHECK(std::pair(found->begin, found->end) == std::pair(known.begin, known.end));
}

TEST_CASE("what is no program gives no answer") {
  const test::TempDir folder;
  mkfifo((folder / "pipe").c_str(), 0600);
  for (const std::string& path : {folder / "absent", folder / "pipe", folder / "",
                                  folder.write("empty", ""), folder.write("text", "\177ELF...")}) {
    const ModuleFile file(path);
    CHECK(!file.readable());
    CHECK(file.functions().empty());
    CHECK(file.frames_at(0).empty());
    CHECK(file.listing(0, 2, 2).empty());
  }
}

TEST_CASE("a damaged file gives answers that hold together, or none") {
  const test::TempDir folder;
  std::mt19937 random(1);
  for (const auto& each : compilers) {
    const std::string whole = test::contents_of(named(each.first));
    for (int round = 0; round < 120; ++round) {
      std::string bytes = whole;
      for (int change = 0; change < 40; ++change) {
        bytes[random() % (change == 0 ? 600 : bytes.size())] = static_cast<char>(random());
      }
      if (round % 10 == 0) bytes.resize(random() % bytes.size());
      const ModuleFile file(folder.write("damaged", bytes));
      std::ignore = file.statements();
      std::uint32_t last_end = 0;
      for (const Function& function : file.functions()) {
        CHECK((last_end <= function.begin && function.begin < function.end));
        CHECK(function.end <= bytes.size());
        last_end = function.end;
        std::ignore = file.frames_at(function.begin);
        for (const Instruction& instruction : file.listing(function.begin, 2, 6)) {
          std::ignore = file.callee_of(instruction);
        }
      }
    }
  }
}

}  // namespace
}  // namespace braid::binary
