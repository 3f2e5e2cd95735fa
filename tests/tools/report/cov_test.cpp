#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <cstring>
#include <set>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <braid/binary/module_file.hpp>

#include "report/coverage/exports.hpp"
#include "tools/report/campaign.hpp"

namespace braid::test {
namespace {

using Addresses = std::set<std::uint64_t>;

// A campaign whose queue is just these two inputs.
struct TwoPaths : Campaign {
  explicit TwoPaths(const std::string& program) : Campaign({"a", "b"}) {
    fuzz({program});
    for (const auto& file : files_in(folder() / "out/default/queue")) std::filesystem::remove(file);
    folder().write("out/default/queue/id:000000", "a");
    folder().write("out/default/queue/id:000001", "b");
  }
};

// Adds the instructions within `extent` that the real CPU executes, by single steps.
void step_through(const std::string& program, const std::string& input, binary::AddressRange extent,
                  Addresses& executed) {
  const pid_t child = fork();
  if (child == 0) {
    dup2(open(input.c_str(), O_RDONLY), STDIN_FILENO);
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    const char* environment[] = {"LD_BIND_NOW=1", nullptr};  // As under the emulator.
    execle(program.c_str(), program.c_str(), nullptr, environment);
    _exit(1);
  }
  int status = 0;
  const auto stopped = [&] { return waitpid(child, &status, 0) == child && WIFSTOPPED(status); };
  // Stepping through the loader would take seconds, so a breakpoint at the entry skips it.
  const auto entry = reinterpret_cast<const Elf64_Ehdr*>(contents_of(program).data())->e_entry;
  REQUIRE(stopped());
  const long code = ptrace(PTRACE_PEEKTEXT, child, entry, nullptr);
  ptrace(PTRACE_POKETEXT, child, entry, 0xccL);
  ptrace(PTRACE_CONT, child, nullptr, nullptr);
  REQUIRE(stopped());
  ptrace(PTRACE_POKETEXT, child, entry, code);
  ptrace(PTRACE_POKEUSER, child, offsetof(user_regs_struct, rip), entry);

  for (user_regs_struct registers{}; WIFSTOPPED(status); waitpid(child, &status, 0)) {
    ptrace(PTRACE_GETREGS, child, nullptr, &registers);
    if (registers.rip >= extent.begin && registers.rip < extent.end) executed.insert(registers.rip);
    ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr);
  }
  REQUIRE(status == 0);
}

Addresses instructions_in(std::string_view table, const binary::ModuleFile& file) {
  Addresses addresses;
  struct {
    std::uint32_t start;
    std::uint16_t size;
    std::uint16_t module;
  } block{};
  for (; !table.empty(); table.remove_prefix(sizeof block)) {
    std::memcpy(&block, table.data(), sizeof block);
    const std::uint64_t end = file.extent().begin + block.start + block.size;
    std::uint64_t address = end - block.size;
    for (; address < end; address += file.instruction_at(file.offset_at(address).value())->size) {
      CHECK(addresses.insert(address).second);
    }
    CHECK(address == end);
    CHECK(block.module == 0);
  }
  return addresses;
}

TEST_CASE("drcov holds the instructions that the real CPU executes, and no others") {
  const TempDir folder;
  const std::string program = folder / "one, two";
  std::filesystem::copy_file(report_target("paths_fixed"), program);
  const TwoPaths campaign(program);
  const std::string drcov = campaign.coverage("drcov");
  const binary::ModuleFile file(program);

  const std::size_t table = drcov.find(" bbs\n") + 5;
  CHECK(drcov.substr(0, table) ==
        fmt::format("DRCOV VERSION: 2\nDRCOV FLAVOR: drcov\nModule Table: version 2, count 1\n"
                    "Columns: id, base, end, entry, path\n"
                    "  0, 0x0000000000400000, {:#018x}, 0x0000000000000000, {}\nBB Table: {} bbs\n",
                    file.extent().end, folder / "one\\x2c two", (drcov.size() - table) / 8));
  Addresses executed;
  for (const char* seed : {"seeds/0", "seeds/1"}) {
    step_through(program, campaign.folder() / seed, file.extent(), executed);
  }
  CHECK(executed.size() > 100);
  CHECK(fmt::format("{:x}", fmt::join(instructions_in(drcov.substr(table), file), " ")) ==
        fmt::format("{:x}", fmt::join(executed, " ")));
}

TEST_CASE("lcov has the lines and functions that run, and those that do not") {
  for (const std::string variant :
       {"O0", "O2", "i386", "thumb", "arm", "aarch64", "mips", "mips16"}) {
    CAPTURE(variant);
    const std::string lcov = TwoPaths(report_target("paths_" + variant)).coverage("lcov");
    const std::string path = BRAID_SOURCE_DIR "/tests/tools/report/targets/paths.c";
    std::string record = lcov.substr(lcov.find("SF:" + path));
    record.resize(record.find("end_of_record"));

    std::istringstream source(contents_of(path));
    int number = 1;
    for (std::string line; std::getline(source, line); ++number) {
      const bool runs = line.ends_with("/* runs */");
      if (!runs && !line.ends_with("/* does not */")) continue;
      CHECK_MESSAGE(contains(record, fmt::format("\nDA:{},{:d}\n", number, runs)), line);
    }
    for (const char* row : {"FN:21,never_called\n", "FNDA:0,never_called\n", "FNDA:1,main\n",
                            "FNDA:1,compare\n", "FNF:8\nFNH:7\n"}) {
      CHECK_MESSAGE(contains(record, row), row);
    }
  }
}

TEST_CASE("without an allowance for probes, calls are taken to return") {
  const TwoPaths campaign(report_target("paths_O0"));
  const StoredCampaign stored(campaign.folder() / "out");
  const ToolSession tool(stored.target());
  const report::Replay replay = report::replay(report::saved_inputs(stored), tool);
  CHECK_FALSE(report::ExecutedCode(replay, tool).assumes_returns());

  const report::ExecutedCode assumed(replay, tool, 0);
  CHECK(assumed.assumes_returns());
  const std::string lcov = report::as_lcov(assumed);
  // Only line 34 is wrong, because the call before it always leaves by longjmp.
  for (const char* row : {"DA:21,0\n", "DA:29,1\n", "DA:34,1\n", "DA:40,0\n", "DA:61,0\n"}) {
    CHECK_MESSAGE(contains(lcov, row), row);
  }
}

TEST_CASE("genhtml reads the lcov file without a warning") {
  const TwoPaths campaign(report_target("paths_O0"));
  std::ignore = campaign.coverage("lcov");
  const Finished html =
      run_command({"genhtml", "coverage", "-o", "html"}, campaign.folder().path());
  CHECK(html.status == 0);
  CHECK(html.err.empty());
  CHECK(contains(html.out, "(7 of 8 functions)"));
}

TEST_CASE("lcov without line information is refused, and the old file stays") {
  const TwoPaths campaign(report_target("paths_fixed"));
  const std::string old = campaign.folder().write("old.info", "kept");
  const Finished refused = campaign.braid({"cov", "out", "--format", "lcov", "-o", old});
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "no covered module has line information (paths_fixed); build"));
  CHECK(contents_of(old) == "kept");
}

}  // namespace
}  // namespace braid::test
