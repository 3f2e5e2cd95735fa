// --check-heap, on each CPU, and against an ARM and a Thumb C library.
#include <doctest/doctest.h>

#include <braid/base/error.hpp>

#include "tools/triage/crashing.hpp"

namespace braid::test {
namespace {

// Within a vector, on a boundary, and in pages of its own.
const Words sizes = {" 5", " 32", " 1001", " 300000"};

Target checked() {
  Target target;
  target.check_heap = true;
  target.memory_mb = 30;
  return target;
}

void each_cpu(auto&& check) {
  for (const std::string& cpu : all_cpus) {
    INFO(cpu);
    Crashing program(triage_target(cpu, "heap"), checked());
    check(program);
  }
}

std::string ending(Crashing& program, const std::string& input) {
  const Replayer::Run run = program.run(input);
  if (const Crash* crash = run.crash) {
    return std::string(name_of(crash->kind)) + " in " + program.functions_of(crash->stack);
  }
  return std::string(name_of(run.outcome)) + ' ' + std::to_string(run.code);
}

TEST_CASE("each heap error is a crash of its kind, in the function that is to blame") {
  using enum CrashKind;
  const std::vector<std::pair<CrashKind, Words>> errors = {
      {heap_overflow_write,
       {"writes_past", "writes_before", "writes_far_past", "copies_to", "fills", "copies_string",
        "reads_file", "overruns_calloc", "overruns_realloc", "overruns_array", "overruns_aligned"}},
      {heap_overflow_read,
       {"reads_past", "reads_before", "reads_word_past", "copies_from", "measures", "searches",
        "spans", "spans_others", "compares", "puts_line", "duplicates", "writes_stream"}},
      {read_after_free,
       {"reads_freed", "measures_freed", "reads_freed_early", "reads_moved", "reads_freed_later"}},
      {write_after_free, {"writes_freed"}},
      {double_free, {"frees_twice", "resizes_freed"}},
      {invalid_free, {"frees_middle", "frees_global"}}};
  each_cpu([&](Crashing& program) {
    for (const auto& [kind, functions] : errors) {
      for (const std::string& function : functions) {
        for (const std::string& size : sizes) {
          INFO(size);
          CHECK(ending(program, function + size) ==
                std::string(name_of(kind)) + " in " + function + " main");
        }
      }
    }
  });
}

TEST_CASE("a run that passes over its first errors shows each later one, and then ends well") {
  const Words endings = {"heap overflow (read) in sums_past makes_five main",
                         "heap overflow (read) in copies_past makes_five main",
                         "double free in frees_twice makes_five main",
                         "heap overflow (write) in writes_past makes_five main",
                         "use after free (read) in reads_freed makes_five main",
                         "exit 0"};
  for (const std::string& cpu : all_cpus) {
    Target target = checked();
    for (const std::string& expected : endings) {
      INFO(cpu);
      Crashing program(triage_target(cpu, "heap"), target);
      CHECK(ending(program, "makes_five 100") == expected);
      CHECK(ending(program, "makes_five 100") == expected);
      ++target.passed_heap_errors;
    }
  }
}

TEST_CASE("the C library's own calls of strlen are checked too") {
  Crashing program(triage_target("x86_64", "heap"), checked());
  CHECK(ending(program, "prints 32") == "heap overflow (read) in prints main");
}

TEST_CASE("a heap error names its block, and where that was allocated and freed") {
  each_cpu([](Crashing& program) {
    const Crash overflow = program.crash("writes_past 21");
    const HeapBlock live = overflow.block.value_or(HeapBlock{});
    CHECK(live.size == 21);
    CHECK(overflow.address.value_or(0) == live.address + 21);
    CHECK(program.functions_of(live.allocated) == "make writes_past main");
    CHECK(live.freed.empty());

    const HeapBlock freed = program.crash("reads_freed_early 1").block.value_or(HeapBlock{});
    CHECK(freed.size == 40);
    CHECK(program.functions_of(freed.allocated) == "start_up main");
    CHECK(program.functions_of(freed.freed) == "discard reads_freed_early main");
    CHECK(ending(program, "overruns_early 1") == "heap overflow (write) in overruns_early main");
  });
}

TEST_CASE("a heap error counts in a thread, in a child, and whatever the program's handlers") {
  each_cpu([](Crashing& program) {
    const Crash plain = program.crash("writes_past 8");
    for (const std::string way : {"in_thread", "in_child", "despite_handler"}) {
      INFO(way);
      CHECK(program.crash(way + " 8").group() == plain.group());
    }
  });
}

TEST_CASE("correct use raises no alarm, and the heap behaves as the library's does") {
  each_cpu([](Crashing& program) {
    for (const std::string use : {"strings", "family", "churn", "threads", "over_limit"}) {
      INFO(use);
      CHECK(ending(program, use + " 100") == "exit 0");
    }
  });
}

TEST_CASE("each run starts with the heap of the snapshot") {
  each_cpu([](Crashing& program) {
    const Crash first = program.crash("writes_past 8");
    for (int round = 0; round < 3; ++round) {
      CHECK(ending(program, "uses_early 8") == "exit 0");
      CHECK(ending(program, "churn 8") == "exit 0");
      CHECK(program.crash("writes_past 8").address == first.address);
    }
  });
}

TEST_CASE("new and delete are checked, and a failing new still throws") {
  for (const std::string cpu : {"x86_64", "i386", "thumb", "aarch64", "mips"}) {
    INFO(cpu);
    Crashing program(triage_target(cpu, "throws"), checked());
    CHECK(ending(program, "o") == "heap overflow (write) in overruns_array main");
    CHECK(ending(program, "u") == "use after free (read) in uses_deleted main");
    CHECK(ending(program, "a") == "abort in allocates main");
    const HeapBlock block = program.crash("u").block.value_or(HeapBlock{});
    CHECK(program.functions_of(block.allocated) == "uses_deleted main");
    CHECK(program.functions_of(block.freed) == "uses_deleted main");
  }
}

TEST_CASE("a static program with symbols is checked like any other") {
  Crashing program(triage_target("x86_64", "heap_static.full"), checked());
  for (const std::string use : {"strings", "family", "churn", "threads"}) {
    INFO(use);
    CHECK(ending(program, use + " 100") == "exit 0");
  }
  CHECK(program.crash("writes_past 5").kind == CrashKind::heap_overflow_write);
  CHECK(program.crash("measures 32").kind == CrashKind::heap_overflow_read);
  CHECK(program.crash("frees_twice 32").kind == CrashKind::double_free);
}

TEST_CASE("without the flag those errors pass, and a stripped static program is refused with it") {
  Crashing unchecked(triage_target("x86_64", "heap"));
  CHECK(ending(unchecked, "writes_past 5") == "exit 0");
  CHECK(ending(unchecked, "reads_freed 32") == "exit 0");
  CHECK_THROWS_WITH_AS(Crashing(triage_target("x86_64", "heap_static"), checked()),
                       doctest::Contains("is statically linked"), UsageError);
}

}  // namespace
}  // namespace braid::test
