// The kinds, stacks and groups of crashes, in stripped programs without frame pointers.
#include <csignal>
#include <set>

#include <doctest/doctest.h>

#include "tools/triage/crashing.hpp"

namespace braid::test {
namespace {

struct Bug {
  char letter;
  CrashKind kind;
  std::string function;
  std::vector<std::uint64_t> addresses = {0};  // 1 stands for read-only memory.
};

// The last two are beyond what a 64-bit CPU can address, and one of them is not aligned.
const std::vector<std::uint64_t> wild = {0, 0x800, 0xd000'0000, 0x4141'4141'e141'4140,
                                         0xfefe'fefe'fefe'fefe};
const std::vector<std::uint64_t> unwritable = {0, 1, 0x4141'4141'e141'4140};

std::vector<Bug> bugs_on(const std::string& cpu) {
  using enum CrashKind;
  const bool x86 = cpu == "x86_64" || cpu == "i386";
  std::vector<Bug> bugs = {{'r', read, "reads", wild},
                           {'w', write, "writes", unwritable},
                           {'c', execute, "calls", wild},
                           {'m', read, "measures", wild},
                           {'y', write, "copies", unwritable},
                           {'p', read, "prints", wild},
                           {'a', abort, "aborts"},
                           {'s', abort, "asserts"},
                           {'S', abort, "asserts_too"},
                           {'u', illegal_instruction, "is_illegal"},
                           {'h', execute, cpu == "aarch64" ? "is_smashed" : "smashes"},
                           {'g', abort, "trips_guard"},
                           {'G', abort, "trips_guard_too"}};
  if (x86) bugs.push_back({'i', write, "increments", unwritable});
  if (cpu != "aarch64") {
    bugs.push_back({'d', division, "divides"});
    bugs.push_back({'D', division, "divides_too"});
  }
  return bugs;
}

std::string input_for(char letter, int path, std::uint64_t address = 0) {
  return std::string{letter, static_cast<char>(path)} +
         std::string(reinterpret_cast<const char*>(&address), sizeof address);
}

constexpr int in_thread = 255;
constexpr int in_child = 254;
constexpr int handler_exits = 253;
constexpr int handler_aborts = 252;
constexpr int handler_raises = 251;

void each_build(auto&& check) {
  for (const std::string& cpu : all_cpus) {
    for (const std::string name :
         {"faults", "faults_static", "faults_unoptimised", "faults_no_tables"}) {
      if (!std::filesystem::exists(triage_target(cpu, name))) continue;
      INFO(cpu, " ", name);
      Crashing program(triage_target(cpu, name));
      check(program, cpu, name);
    }
  }
}

TEST_CASE("a read beyond the stack is a crash, whatever else is mapped") {
  each_build([](Crashing& program, const std::string& /*cpu*/, const std::string& /*name*/) {
    for (const std::uint64_t distance : {64U << 10, 1U << 20, 16U << 20}) {
      const Crash crash = program.crash(input_for('b', 0, distance));
      CHECK(program.function_at(crash.location) == "reads_above_stack");
    }
  });
}

TEST_CASE("a clock that is read into a wild pointer is a crash where it is one natively") {
  const std::string path = triage_target("x86_64", "faults");
  Crashing program(path);
  for (char way = 0; way < 8; ++way) {
    INFO(int{way});
    const std::string input = input_for('k', 0, 0x800) + way;
    const bool crashes = way < 4;
    const Words natively = {"sh", "-c", "exec $0 < $1", path, "@@"};
    CHECK(native_ending(natively, input).starts_with("crash") == crashes);
    if (!crashes) {
      CHECK(program.run(input).outcome == Outcome::exit);
      continue;
    }
    const Crash crash = program.crash(input);
    CHECK(crash.kind == CrashKind::write);
    CHECK(crash.address == 0x800);
    CHECK(program.function_at(crash.location) == "reads_clock");
  }
}

TEST_CASE("each bug is one group, in its own function, whatever the path and the address") {
  each_build([](Crashing& program, const std::string& cpu, const std::string& /*name*/) {
    for (const Bug& bug : bugs_on(cpu)) {
      INFO(bug.function);
      const Crash first = program.crash(input_for(bug.letter, 0, bug.addresses.back()));
      CHECK(name_of(first.kind) == name_of(bug.kind));
      CHECK(program.function_at(first.location) == bug.function);
      for (const int path : {5, 22, 107}) {
        for (const std::uint64_t address : bug.addresses) {
          INFO("path ", path, ", address ", address);
          CHECK(program.crash(input_for(bug.letter, path, address)).group() == first.group());
        }
      }
    }
    CHECK_FALSE(program.run("no bug").crash);
  });
}

TEST_CASE("a function that ends in a jump to the C library is one group for all its callers") {
  each_build([](Crashing& program, const std::string& /*cpu*/, const std::string& name) {
    if (name == "faults_no_tables") return;
    const Crash first = program.crash(input_for('t', 0));
    CHECK(program.functions_of(first.stack) == "hands_over hands_over_twice left main");
    CHECK(program.crash(input_for('t', 1)).group() == first.group());
  });
}

TEST_CASE("a stack has every caller") {
  each_build([](Crashing& program, const std::string& cpu, const std::string& name) {
    if (name == "faults_no_tables") return;  // Its callers are guesses.
    for (const Bug& bug : bugs_on(cpu)) {
      if (bug.letter == 'h' || std::tolower(bug.letter) == 'g') continue;  // They overwrite theirs.
      const Stack stack = program.crash(input_for(bug.letter, 0b1010)).stack;
      CHECK(program.functions_of(stack) == bug.function + " right left right left main");
    }
  });
}

TEST_CASE("a thread, a child and a handler leave a crash in its group") {
  each_build([](Crashing& program, const std::string& /*cpu*/, const std::string& /*name*/) {
    for (const char letter : {'m', 'c', 's'}) {
      const Crash plain = program.crash(input_for(letter, 0));
      for (const int way : {in_thread, in_child, handler_exits, handler_aborts, handler_raises}) {
        INFO(letter, " ", way);
        CHECK(program.crash(input_for(letter, way)).group() == plain.group());
      }
    }
  });
}

TEST_CASE("endless recursion is one group, whichever frame reaches the end of the stack") {
  each_build([](Crashing& program, const std::string& /*cpu*/, const std::string& name) {
    const Crash first = program.crash(input_for('e', 0));
    CHECK(name_of(first.kind) == "stack overflow");
    if (name != "faults_no_tables") CHECK(program.function_at(first.location) == "recurses");
    std::set<CodeLocation> innermost;
    for (const int path : {2, 4, 8, 12, 5, in_thread}) {
      INFO(path);
      const Crash crash = program.crash(input_for('e', path));
      CHECK(crash.group() == first.group());
      innermost.insert(crash.stack.at(0).location);
    }
    CHECK(innermost.size() > 1);
  });
}

TEST_CASE("malloc's own check is put down to the caller of free") {
  each_build([](Crashing& program, const std::string& /*cpu*/, const std::string& /*name*/) {
    const Crash crash = program.crash(input_for('f', 3));
    CHECK(crash.signal == SIGABRT);
    CHECK(program.function_at(crash.location) == "frees_twice");
  });
}

TEST_CASE("an address that the CPU cannot even form is reported as it was") {
  constexpr std::uint64_t address = 0x0041'4141'4141'4140;
  for (const std::string cpu : {"x86_64", "aarch64"}) {
    Crashing program(triage_target(cpu, "faults"));
    for (const char letter : {'r', 'w', 'c'}) {
      INFO(cpu, " ", letter);
      CHECK(program.crash(input_for(letter, 0, address)).address.value_or(0) == address);
    }
  }
}

TEST_CASE("an uncaught exception is put down to where the program threw it, or had it thrown") {
  Words programs = {triage_target("x86_64", "throws_static.full")};
  for (const std::string cpu : {"x86_64", "i386", "thumb", "aarch64", "mips"}) {
    programs.push_back(triage_target(cpu, "throws"));
  }
  for (const std::string& path : programs) {
    Crashing program(path);
    for (const std::string function : {"throws", "indexes", "allocates"}) {
      INFO(path);
      CHECK(program.function_at(program.crash(function).location) == function);
    }
  }
}

}  // namespace
}  // namespace braid::test
