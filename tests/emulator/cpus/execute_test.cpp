// Programs that a run executes.
#include <sys/mman.h>
#include <sys/shm.h>

#include <filesystem>
#include <fstream>

#include <doctest/doctest.h>

#include <braid/base/process/processes.hpp>
#include <braid/binary/elf/elf_file.hpp>
#include <braid/emulator/protocol/launch.hpp>
#include <braid/emulator/protocol/protocol.hpp>

#include "cpus.hpp"
#include "support/harness.hpp"
#include "support/tracing.hpp"

namespace braid::test {
namespace {

// The folders of build/targets that have each CPU's programs.
const Words cpu_folders = {".", "i386", "arm", "aarch64", "mips"};

Words executing(const std::string& caller, const std::string& helper, const Words& flags = {}) {
  return flags + Words{"--timeout", "20000", "--", caller, "@@", helper};
}

std::string runnable(const TempDir& folder, const std::string& name, std::string_view contents) {
  const std::string path = folder.write(name, contents);
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

// By the workers of the one emulator that this process has started.
std::uint64_t blocks_translated() {
  const std::string label = std::string(protocol::channel_variable) + '=';
  for (const pid_t process : descendants_of(getpid())) {
    std::ifstream variables("/proc/" + std::to_string(process) + "/environ");
    for (std::string variable; std::getline(variables, variable, '\0');) {
      if (!variable.starts_with(label)) continue;
      const void* memory = shmat(std::stoi(variable.substr(label.size())), nullptr, SHM_RDONLY);
      REQUIRE(memory != MAP_FAILED);
      const std::uint64_t count = static_cast<const protocol::Channel*>(memory)->blocks_translated;
      shmdt(memory);
      return count;
    }
  }
  FAIL("no emulator is running");
  return 0;
}

std::uint64_t blocks_translated_by(Harness& harness, std::string_view input) {
  const std::uint64_t before = blocks_translated();
  harness.run(input);
  return blocks_translated() - before;
}

TEST_CASE("an executed program inherits what it would natively, and nothing else") {
  const std::vector<std::pair<std::string, std::string>> wishes = {
      {"plain", "exit 11"},           {"state", "exit 11"}, {"state-thread", "exit 11"},
      {"again", "exit 11"},           {"child", "exit 31"}, {"crash", "crash 11"},
      {"default-action", "crash 10"}, {"stay", "exit 1"}};
  for (const auto& [wish, ending] : wishes) {
    CHECK_MESSAGE(native_ending({target("executes"), "@@", target("executes")}, wish) == ending,
                  wish);
  }
  for (const std::string& cpu : cpu_folders) {
    Harness harness(executing(target(cpu, "executes"), target(cpu, "executes")));
    for (const auto& [wish, ending] : wishes) {
      INFO(cpu, " ", wish);
      CHECK(harness.ending(wish) == ending);
    }
  }
}

TEST_CASE("an executed program starts warm, even at the addresses of the one that it replaces") {
  for (const std::string& cpu : cpu_folders) {
    const TempDir folder;
    const std::string script = runnable(folder, "script", "#!" + target(cpu, "executes") + "\n");
    const std::vector<std::pair<std::string, int>> helpers = {
        {target(cpu, "executes_static"), 12}, {target(cpu, "executes_fixed"), 13}, {script, 11}};
    for (const auto& [helper, status] : helpers) {
      INFO(cpu, " ", helper);
      Harness harness(executing(target(cpu, "executes_static"), helper));
      CHECK(blocks_translated_by(harness, "child") > 300);
      const auto edges = harness.edges();
      for (int round = 0; round < 3; ++round) {
        CHECK(harness.run("plain").code == status);
        CHECK(harness.run("stay").code == 2);
        CHECK(harness.run("child").code == status + 40);
        CHECK(harness.edges() == edges);
      }
      CHECK(blocks_translated_by(harness, "child") < 20);
    }
  }
}

TEST_CASE("a program that changes between runs is not taken for the old one") {
  const TempDir folder;
  const std::filesystem::path link = folder / "helper";
  Harness harness(executing(target("executes"), link));
  for (const auto& [name, status] : {std::pair("executes_static", 12),
                                     {"executes_fixed", 13},
                                     {"executes_static", 12},
                                     {"arm/executes", 11}}) {
    std::filesystem::remove(link);
    std::filesystem::create_symlink(target(name), link);
    for (int round = 0; round < 3; ++round)
      CHECK_MESSAGE(harness.run("plain").code == status, name);
  }
}

TEST_CASE("a library that each run loads starts warm in fork mode") {
  for (const std::string& cpu : cpu_folders) {
    CAPTURE(cpu);
    Challenge plugin = challenge("dlopen_plugin");
    if (cpu == "mips") make_big_endian(plugin);
    Harness harness(Words{"--executor-mode", "fork", "--"} + command_on(cpu, plugin));
    const std::string zeros(64, '\0');
    for (int round = 0; round < 3; ++round) CHECK(harness.ending(zeros) == "exit 0");
    CHECK(blocks_translated_by(harness, zeros) == 0);
    CHECK(harness.ending(plugin.solution) == "crash 6");
  }
}

TEST_CASE("an execve that fails gives Linux's error, and leaves the caller as it was") {
  const auto failures = [](const TempDir& folder, const std::string& program) {
    const std::string whole = contents_of(program);
    const std::size_t loader = binary::ElfFile(program).segment(PT_INTERP)->offset;
    const auto with_loader = [&](const std::string& name, const std::string& path) {
      return runnable(folder, name,
                      std::string(whole).replace(loader, path.size() + 1, path + '\0'));
    };
    return std::vector<std::tuple<std::string, std::string, int>>{
        {"too-long", program, E2BIG},
        {"fail", with_loader("no-loader", "/absent"), ENOENT},
        {"fail", with_loader("script-loader", "/usr/bin/zcat"), ELIBBAD},
        {"fail", runnable(folder, "cut", whole.substr(0, 100)), ENOEXEC}};
  };
  for (const std::string cpu : {".", "arm"}) {
    const TempDir folder;
    const std::string program = target(cpu, "executes");
    for (const auto& [wish, helper, error] : failures(folder, program)) {
      INFO(cpu, " ", helper);
      const std::string ending = "exit " + std::to_string(error);
      // Kernels differ in their error for a file that is cut short.
      if (cpu == "." && error != ENOEXEC)
        CHECK(native_ending({program, "@@", helper}, wish) == ending);
      CHECK(Harness(executing(program, helper)).ending(wish) == ending);
    }
  }
}

TEST_CASE("crashes, heap errors and comparisons are seen in an executed program, warm or not") {
  for (const std::string& cpu : cpu_folders) {
    CAPTURE(cpu);
    Harness harness(
        executing(target(cpu, "executes"), target(cpu, "executes_fixed"), {"--check-heap"}));
    std::optional<std::uint64_t> group;
    for (int round = 0; round < 2; ++round) {
      CHECK(harness.ending("fits") == "exit 13");
      CHECK(harness.ending("overflow") == "crash 11");
      const Execution crash = harness.run("child-crash");
      CHECK((crash.outcome == Outcome::crash && crash.in_child && crash.group != 0));
      CHECK(crash.group == std::exchange(group, crash.group).value_or(crash.group));
      harness.run(std::string(cpu == "mips" ? "magic\0dcba" : "magic\0abcd", 10), LogComparisons{});
      CHECK(std::ranges::any_of(harness.executor.parts.get<CmpObserver>().comparisons(),
                                [](const Comparison& each) {
                                  return each.left == 0x2d2a'2723 || each.left == 0x6463'6261;
                                }));
    }
  }
}

TEST_CASE("the tracer follows the input into an executed program") {
  for (const std::string& cpu : cpu_folders) {
    CAPTURE(cpu);
    Tracing tracing(executing(target(cpu, "executes"), target(cpu, "executes_fixed")));
    const std::string input("magic\0abcd", 10);
    for (int round = 0; round < 2; ++round) {
      CHECK(tracing.trace({input.begin(), input.end()}).code == 13);
      CHECK(tracing.mismatches() == 0);
      CHECK(tracing.last_branch_leads_to_abort());
    }
  }
}

}  // namespace
}  // namespace braid::test
