// What counts as a crash besides a signal in the main process, and the groups of deliberate ends.
#include <csignal>
#include <set>

#include <doctest/doctest.h>

#include <braid/executors/qemu/qemu_executor.hpp>

#include "tools/triage/crashing.hpp"

namespace braid::test {
namespace {

std::string ending_of(const Execution& execution) {
  if (execution.outcome == Outcome::crash) return execution.finding().text();
  return std::string(name_of(execution.outcome)) + ' ' + std::to_string(execution.code);
}

std::string ending_of(Crashing& program, std::string_view input) {
  return ending_of(program.run(input));
}

// For what Crashing does not offer: arguments, limits and the executor's own functions.
template <class... Observers>
struct Direct {
  explicit Direct(const Words& command) {
    settings.target.command = command;
    settings.target.timeout_ms = 60'000;
  }

  void start() { executor.start(session); }
  Execution run(std::string_view input, Work limit = unlimited_work) {
    return executor.run(view_of(input), limit);
  }

  Settings settings;
  Words notices;
  Session session{settings, [this](const std::string& text) { notices.push_back(text); },
                  [] { return false; }};
  QemuExecutor<Observers...> executor{Observers{}...};
};

void check_helpers(const std::string& cpu, const std::string& name) {
  INFO(cpu, " ", name);
  Target target;
  target.crash_exit_codes = {42};
  Crashing program(triage_target(cpu, name), target);
  std::set<std::uint64_t> groups;
  const std::string ways = "fatqulp";
  for (const char way : ways) {
    for (const auto& [bug, function] : {std::pair{'1', "first"}, {'2', "second"}, {'3', "third"}}) {
      INFO(way, bug);
      const Crash crash = program.crash(std::string{way, bug});
      CHECK(program.function_at(crash.location) == (way == 'p' ? "handler" : function));
      CHECK(program.crash(std::string{way, bug, 'x'}).group() == crash.group());
      groups.insert(crash.group());
    }
  }
  CHECK(groups.size() == 3 * ways.size());

  const Crash checked = program.crash("c1");
  CHECK(program.function_at(checked.location) == "check");
  CHECK(program.crash("c2").group() == checked.group());
  CHECK(program.function_at(program.crash("o").location) == "called_once");
  CHECK(ending_of(program, "q1") == "exit status 42");
  CHECK(ending_of(program, "r") == "exit status 42");
  CHECK(ending_of(program, "-1") == "exit 0");
}

TEST_CASE("bugs that end in one helper are groups of their own") {
  for (const std::string& cpu : all_cpus) {
    check_helpers(cpu, "helpers");
    check_helpers(cpu, "helpers_static");
  }
  check_helpers("x86_64", "helpers_unoptimised");
}

TEST_CASE("a sanitizer's report is a crash at the program's own frame") {
  using Errors = std::vector<std::pair<std::string, std::string>>;
  const Errors of_memory = {{"o", "overflows"},
                            {"O", "overflows_too"},
                            {"m", "fills"},
                            {"M", "fills_too"},
                            {"f", "frees_twice"}};
  const Errors of_numbers = {{"a", "adds"}, {"s", "shifts"}};
  for (const std::string name :
       {"asan", "asan_clang", "asan_static", "ubsan", "ubsan_clang", "ubsan_static"}) {
    Crashing program(triage_target("x86_64", name));
    for (const auto& [input, function] : name.starts_with("asan") ? of_memory : of_numbers) {
      INFO(name, " ", input);
      const Crash crash = program.crash(input);
      CHECK(name_of(crash.cause) == "sanitizer");
      CHECK(program.function_at(crash.location) == function);
    }
    INFO(name);
    const std::string forged = "==1==ERROR: AddressSanitizer: x\nthread 'main' panicked at 'x'";
    CHECK(ending_of(program, "A" + forged) == "SIGABRT");
    CHECK(ending_of(program, "e" + forged) == "exit 101");
    CHECK(ending_of(program, "h") == "exit 0");
  }
}

TEST_CASE("a limit on work does not cut a report short") {
  Direct<> program({triage_target("x86_64", "asan")});
  program.start();
  const Work limit = 10 * program.run("-").work;
  const Execution reported = program.run("o", limit);
  CHECK(name_of(reported.outcome) == "crash");
  CHECK(reported.work > limit);
}

TEST_CASE("without a sanitizer, the words of a report make none and earn no work") {
  Direct<> program({triage_target("x86_64", "unsanitized")});
  program.start();
  const std::string words = std::string(65, '=') + "\nAddressSanitizer: x panicked at y\n";
  CHECK(ending_of(program.run("F" + words)) == "SIGABRT");
  const Execution spun = program.run("S" + words, 100'000);
  CHECK(name_of(spun.outcome) == "timeout");
  CHECK(spun.work < 100 * work_per_millisecond);
}

std::string blamed_in(Crashing& program, const std::string& input) {
  return program.function_at(program.crash(input).location);
}

TEST_CASE("a smashed return is one group wherever it leads, and a deliberate one is not blamed") {
  for (const std::string cpu : {"x86_64", "i386"}) {
    INFO(cpu);
    Crashing program(triage_target(cpu, "returns"));
    const Crash first = program.crash("s0");
    CHECK(first.kind == CrashKind::execute);
    CHECK(program.function_at(first.location) == "smashes");
    for (const char* input : {"s0", "s1", "s2", "s9"})
      CHECK(program.crash(input).group() == first.group());
    CHECK(blamed_in(program, "h") == "faults");
    CHECK(blamed_in(program, "c") == "faults");
  }
}

TEST_CASE("a Rust panic is a crash if it ends the program") {
  for (const std::string name : {"rust", "rust_unoptimised", "rust_static", "rust_abort"}) {
    INFO(name);
    Crashing program(triage_target("x86_64", name));
    Crashing with_symbols(triage_target("x86_64", name) + ".full");
    const bool unwinds = name != "rust_abort";
    std::set<std::uint64_t> groups;
    for (const auto& [input, function] : {std::pair<std::string, std::string>{"izz", "indexes"},
                                          {"Izz", "indexes"},
                                          {"u", "unwraps"},
                                          {"r1", "refuses"},
                                          {"p", "main"}}) {
      INFO(input);
      const Crash crash = program.crash(input);
      CHECK(name_of(crash.cause) == "panic");
      INFO(program.function_at(crash.location), " in ", program.functions_of(crash.stack));
      CHECK(blamed_in(with_symbols, input).starts_with("panics::" + function));
      // Without symbols, a copy of a generic function that has few callers is like any other.
      if (function != "unwraps" && function != "refuses") {
        CHECK(blamed_in(program, input).starts_with("panics::" + function));
      }
      CHECK(program.crash(input + "more").group() == crash.group());
      groups.insert(crash.group());
    }
    CHECK(groups.size() == 5);
    CHECK(program.crash("tizz").group() != program.crash("tIzz").group());
    CHECK(ending_of(program, "e thread 'main' panicked at 'x', a.rs:1:1") == "exit 101");
    if (!unwinds) continue;
    CHECK(program.crash("r1").group() != program.crash("r2").group());
    CHECK(blamed_in(program, "tizz").starts_with("panics::indexes"));
    CHECK(blamed_in(program, "Rizz").starts_with("panics::indexes"));
    CHECK(blamed_in(with_symbols, "Tizz").starts_with("panics::unwraps"));
    CHECK(ending_of(program, "c") == "exit 0");
    CHECK(ending_of(program, "C") == "exit 101");
    CHECK(ending_of(program, "e") == "exit 101");
  }
}

TEST_CASE("a Go panic, fault or fatal error is a crash unless it is recovered") {
  for (const std::string cpu : {"x86_64", "i386", "arm", "aarch64", "mips"}) {
    Crashing program(triage_target(cpu, "go"));
    binary::ModuleFile stripped(triage_target(cpu, "go"));
    std::set<std::uint64_t> groups;
    for (const auto& [input, function] : {std::pair<std::string, std::string>{"iz", "indexes"},
                                          {"f", "faults"},
                                          {"p", "panics"},
                                          {"u", "unlocks"},
                                          {"d", "descends"},
                                          {"s", "sinks"},
                                          {"g", "faults"},
                                          {"a", "faults"}}) {
      INFO(cpu, " ", input);
      const Crash crash = program.crash(input);
      CHECK(name_of(crash.cause) == "panic");
      const binary::Function* named = stripped.function_at(offset_of(crash.location));
      REQUIRE(named != nullptr);
      CHECK(named->name == "main." + function);
      groups.insert(crash.group());
    }
    INFO(cpu);
    CHECK(groups.size() == 6);  // The last two are the same fault as the second.
    CHECK(ending_of(program, "r") == "exit 2");
    CHECK(ending_of(program, "e\npanic: x\n\ngoroutine 1 [running]:\n") == "exit 2");
  }
}

TEST_CASE("a child's fault or abort is a crash, and its other ends are not") {
  for (const std::string& cpu : all_cpus) {
    INFO(cpu);
    Direct<> program({triage_target(cpu, "children")});
    program.settings.target.crash_exit_codes = {42};
    program.start();
    for (const char* input : {"f", "g", "c"}) {
      CHECK(ending_of(program.run(input)) == "SIGSEGV in a child");
    }
    CHECK(ending_of(program.run("h", 1'000'000)) == "SIGSEGV in a child");
    CHECK(ending_of(program.run("a")) == "SIGABRT in a child");
    for (const char* input : {"p", "k", "l", "x"}) CHECK(ending_of(program.run(input)) == "exit 0");
    const Finding finding = program.run("f").finding();
    CHECK(program.executor.run_fresh(view_of("f")).finding() == finding);
  }
}

TEST_CASE("a child's crash outlasts its parent's exhaustion, and an orphan's is none") {
  Direct<> program({triage_target("x86_64", "children")});
  program.start();
  CHECK(ending_of(program.run("m")) == "SIGSEGV in a child");
  CHECK(ending_of(program.run("o", 1'000'000)) == "timeout 0");
}

TEST_CASE("a child's crash before the input is used is named once, and hides no other") {
  Direct<> program({triage_target("x86_64", "children"), "before"});
  program.start();
  CHECK(ending_of(program.run("-")) == "exit 0");
  CHECK(ending_of(program.run("f")) == "SIGSEGV in a child");
  CHECK(ending_of(program.executor.run_fresh(view_of("-"))) == "exit 0");
  REQUIRE(program.notices.size() == 1);
  CHECK(contains(program.notices[0], "before the input is used"));
}

TEST_CASE("a child's crash after the input is used counts, however many inputs share it") {
  for (const auto& [when, ending] :
       {std::pair{"after", "SIGILL in a child"}, {"pipe", "SIGSEGV in a child"}}) {
    Direct<> program({triage_target("x86_64", "children"), when});
    program.start();
    for (const char* input : {"f", "g", "f"}) CHECK(ending_of(program.run(input)) == ending);
  }
}

TEST_CASE("the last words are the end of what all processes have written") {
  Direct<> program({triage_target("x86_64", "children")});
  program.start();
  program.run("W");
  const std::string words = program.executor.last_words();
  CHECK(words.size() == 8192);
  CHECK(words.ends_with("line 1998\nline 1999\nthe child's"));
  CHECK(program.executor.target_said().find("line 0 | line 1") != std::string::npos);
  program.run("-");
  CHECK(program.executor.last_words().empty());
}

TEST_CASE("a run that times out can tell where it spins or is blocked") {
  for (const std::string& cpu : all_cpus) {
    const std::string path = triage_target(cpu, "children");
    const Crashing names(path);
    Direct<CrashObserver> program({path});
    program.executor.record_hangs();
    program.start();
    for (const auto& [input, functions] : {std::pair{"S", "spins main"}, {"B", "blocks main"}}) {
      INFO(cpu, " ", input);
      CHECK(name_of(program.run(input, 100'000).outcome) == "timeout");
      const Stack* stack = program.executor.parts.get<CrashObserver>().hang();
      REQUIRE(stack != nullptr);
      CHECK(names.functions_of(*stack) == functions);
    }
  }
}

}  // namespace
}  // namespace braid::test
