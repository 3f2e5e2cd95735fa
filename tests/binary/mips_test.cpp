// Our own reading of MIPS code, against that of binutils and of the compiler.
#include <iterator>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include <braid/binary/unwinding/code_file.hpp>

#include "support/targets.hpp"

namespace braid::binary {
namespace {

std::string program_with_frames(const std::string& build) {
  return test::target("report/frames_" + build);
}

// The words of each line that a tool of binutils prints.
std::vector<test::Words> table_from(const test::Words& command) {
  std::vector<test::Words> rows;
  std::istringstream text(test::run_command(command).out);
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line);
    rows.emplace_back(std::istream_iterator<std::string>(words),
                      std::istream_iterator<std::string>());
  }
  return rows;
}

std::uint32_t hex_number(const std::string& digits) {
  return static_cast<std::uint32_t>(std::stoul(digits, nullptr, 16));
}

// By address, how to find the caller's stack pointer, as in "r29+32".
std::map<std::uint32_t, std::string> compilers_rules(const std::string& path) {
  std::map<std::uint32_t, std::string> rules;
  for (const test::Words& row :
       table_from({"mips-linux-gnu-readelf", "--debug-dump=frames-interp", path})) {
    if (row.size() > 5 && row[3] == "FDE") rules[hex_number(row[5].substr(3)) & ~1U] = "r29+0";
    if (row.size() > 1 && row[1].starts_with('r')) rules[hex_number(row[0]) & ~1U] = row[1];
  }
  return rules;
}

// Those of faults.c, without the start-up code.
std::vector<Instruction> compiled_instructions(const ModuleFile& file) {
  std::vector<Instruction> all;
  for (const Function& function : file.functions()) {
    const std::vector<SourceFrame> source = file.frames_at(function.begin);
    if (source.empty() || !source.back().file.ends_with("faults.c")) continue;
    std::uint64_t literals = ~std::uint64_t{0};
    for (const Instruction& each : file.listing(function.begin, 0, 1000)) {
      if (each.literal_end != 0) literals = std::min(literals, each.literal_begin);
      if (each.address < literals) all.push_back(each);
    }
  }
  REQUIRE(all.size() > 500);
  return all;
}

TEST_CASE("MIPS16 has the mnemonics and targets that objdump shows") {
  const std::string path = program_with_frames("mips16");
  const ModuleFile file(path);
  int compared = 0;
  for (const test::Words& row :
       table_from({"mips-linux-gnu-objdump", "-d", "--no-show-raw-insn", path})) {
    if (row.size() < 2 || !row[0].ends_with(':') || !std::isxdigit(row[0][0]) ||
        row[1].starts_with('.') || is_among(row[1], {"la", "nop", "entry"})) {
      continue;
    }
    const std::uint32_t address = hex_number(row[0]);
    const std::optional<std::uint32_t> offset = file.offset_at(address);
    const std::optional<Instruction> ours = offset ? file.instruction_at(*offset) : std::nullopt;
    if (!ours || ours->set != InstructionSet::mips16) continue;
    CAPTURE(row[0]);
    CHECK(ours->mnemonic == row[1]);
    if (ours->target && row.size() > 3) {
      CHECK(*ours->target == hex_number(row[2].substr(row[2].find(',') + 1)));
    }
    ++compared;
  }
  CHECK(compared > 500);
}

TEST_CASE("the frames that are read from MIPS code are those that the compiler made") {
  for (const std::string build : {"mips", "mips_unoptimised", "mips16"}) {
    const std::string path = program_with_frames(build);
    const std::map<std::uint32_t, std::string> rules = compilers_rules(path);
    const ModuleFile file(path);
    for (const Instruction& each : compiled_instructions(file)) {
      const auto address = static_cast<std::uint32_t>(each.address);
      const std::string expected = std::prev(rules.upper_bound(address))->second;
      // The compiler's table is exact only at calls and faults. MIPS16's frame pointer is unknown.
      const bool matters = each.flow == Flow::call || each.mnemonic.starts_with("lb");
      if (!matters || expected.starts_with("r17")) continue;
      const FrameRule rule = mips_rule(file.mips(), address | (is_compressed(each.set) ? 1 : 0), 0);
      const bool uses_fp = rule.caller_sp.base == FrameRule::Value::Base::fp;
      INFO(build, " ", file.function_at(each.offset)->name, ": ", each.text());
      CHECK((uses_fp ? "r30+" : "r29+") + std::to_string(rule.caller_sp.offset) == expected);
      if (each.flow == Flow::call) CHECK(rule.return_address.offset == -4);
    }
  }
}

TEST_CASE("MIPS code without sections has its functions, its modes and its imports") {
  const test::TempDir folder;
  for (const std::string build : {"mips", "mips16"}) {
    const ModuleFile full(program_with_frames(build));
    std::string bytes = test::contents_of(program_with_frames(build));
    bytes.replace(32, 4, 4, '\0').replace(46, 6, 6, '\0');  // e_shoff; e_shentsize and the rest.
    const ModuleFile bare(folder.write(build, bytes));
    std::set<std::string> callees;
    for (const Instruction& each : compiled_instructions(full)) {
      INFO(build, " ", full.function_at(each.offset)->name, ": ", each.text());
      if (each.flow != Flow::call) continue;
      REQUIRE(bare.function_at(each.offset) != nullptr);
      CHECK(bare.function_at(each.offset)->begin == full.function_at(each.offset)->begin);
      CHECK(bare.instruction_at(each.offset)->set == each.set);
      callees.insert(bare.callee_of(each));
    }
    for (const char* name : {"abort", "__assert_fail", "free", "pthread_create"}) {
      CHECK(callees.contains(name));
    }
  }
}

}  // namespace
}  // namespace braid::binary
