#include <braid/fuzzers/afl_variables.hpp>

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/script.hpp>

namespace braid::detail {
namespace {

// A variable that is set, and what it may change.
struct Variable {
  [[nodiscard]] std::uint64_t number(Range range = {}) const {
    return parse_number(name, value, range);
  }

  // Switches a part off, if this fuzzer has it.
  void disable(std::string_view part) const {
    if (SlotState* slot = declarations.find(part)) slot->enabled = false;
  }

  // Sets variables for the target. They go before those of --env, which therefore win.
  void give_target(const std::vector<std::string>& assignments) const {
    target.environment.insert(target.environment.begin(), assignments.begin(), assignments.end());
  }

  std::string name;
  std::string value;
  Declarations& declarations;
  Settings& settings;
  Target& target = settings.target;
};

void add_preloads(const Variable& variable) {
  std::ranges::copy(split(variable.value, ": "), std::back_inserter(variable.target.preloads));
}

void set_with_commas(const Variable& variable) {
  const std::vector<std::string> assignments = split(variable.value, ",");
  for (const std::string& assignment : assignments) {
    if (assignment.find('=') != std::string::npos) continue;
    throw UsageError(
        fmt::format("{} holds {}, which is not NAME=VALUE; for a value with a comma, use --env",
                    variable.name, quoted(assignment)));
  }
  variable.give_target(assignments);
}

// Spaces separate the assignments. A value may be in single or double quotes, and has no escapes.
void set_with_spaces(const Variable& variable) {
  constexpr std::size_t none = std::string_view::npos;
  std::vector<std::string> assignments;
  std::string_view rest = variable.value;
  while (rest.find_first_not_of(' ') != none) {
    rest.remove_prefix(rest.find_first_not_of(' '));
    const std::size_t equals = rest.find_first_of("= ");
    const bool has_name = equals != 0 && equals != none && rest[equals] == '=';
    const std::string_view value = has_name ? rest.substr(equals + 1) : "";
    const bool in_quotes = value.starts_with('"') || value.starts_with('\'');
    const std::size_t end = in_quotes ? value.find(value.front(), 1) : value.find(' ');
    if (!has_name || (in_quotes && end == none)) {
      throw UsageError(fmt::format(R"({} cannot be read from {} on; write it as in A=1 B="x y")",
                                   variable.name, quoted(rest)));
    }
    assignments.push_back(fmt::format("{}={}", rest.substr(0, equals),
                                      value.substr(0, end).substr(in_quotes ? 1 : 0)));
    rest = end == none ? "" : value.substr(end + 1);
  }
  variable.give_target(assignments);
}

void unset_for_target(const Variable& variable) {
  for (const std::string& name : split(variable.value, ",")) unsetenv(name.c_str());
}

// For a variable that is read by the code that AFL++ links into the target, or by a preload.
void pass_to_target(const Variable& variable) {
  variable.give_target({variable.name + "=" + variable.value});
}

// As for `exit`, -1 is 255.
void add_crash_exit_code(const Variable& variable) {
  const bool negative = variable.value.starts_with('-');
  const std::uint64_t size =
      parse_number(variable.name, variable.value.substr(negative ? 1 : 0), {0, UINT8_MAX});
  variable.target.crash_exit_codes.push_back((negative ? -size : size) & UINT8_MAX);
}

std::vector<std::string> modules_in(const Variable& variable) {
  std::vector<std::string> modules = split(variable.value, ", ");
  for (const std::string& module : modules) {
    const bool is_range =
        module.find('-') != std::string::npos &&
        module.find_first_not_of("0123456789abcdefABCDEFxX-") == std::string::npos;
    if (!is_range) continue;
    throw UsageError(fmt::format(
        "{} holds the addresses {}, but Braid chooses coverage by module; give the name of the "
        "library instead, or unset it, since libraries count by default",
        variable.name, quoted(module)));
  }
  return modules;
}

// AFL++ covers these modules as well as the program itself, and all modules with AFL_INST_LIBS.
void cover_modules(const Variable& variable) {
  std::vector<std::string> modules = modules_in(variable);
  Target& target = variable.target;
  if (std::getenv("AFL_INST_LIBS") != nullptr || target.command.empty()) return;
  modules.push_back(executor_support::find_binary(target));
  std::ranges::copy(modules, std::back_inserter(target.cover));
}

void exclude_modules(const Variable& variable) {
  std::ranges::copy(modules_in(variable), std::back_inserter(variable.target.no_cover));
}

// A run is a hang once it has exceeded both this and -t.
void set_hang_time(const Variable& variable) {
  const std::uint64_t time = variable.number({1});
  if (time > variable.target.timeout_ms.value_or(0))
    variable.declarations.give("--timeout", variable.value);
}

void load_custom_mutator(const Variable& variable) {
  if (variable.declarations.find("custom-mutator") == nullptr) {
    throw UsageError(fmt::format(
        "{} is set, but this fuzzer cannot load a custom mutator; unset it, or add the stage "
        "CustomMutatorStage{{}}",
        variable.name));
  }
  if (variable.name == "AFL_PYTHON_MODULE") {
    variable.settings.python_mutator = variable.value;
  } else {
    variable.settings.mutator_libraries = split(variable.value, ";:,");
  }
}

void leave_only_custom_mutators(const Variable& variable) {
  if (variable.settings.mutator_libraries.empty() && variable.settings.python_mutator.empty()) {
    throw UsageError(fmt::format(
        "{} is set, but no custom mutator is; set AFL_CUSTOM_MUTATOR_LIBRARY, or unset it",
        variable.name));
  }
  for (const char* stage :
       {"havoc", "survey", "input-to-state", "grey-concolic", "tracer", "solver"}) {
    variable.disable(stage);
  }
}

void stop_after_one_turn(const Variable& variable) {
  constexpr std::uint64_t runs_in_turn = 1000;
  variable.settings.execs = std::min(variable.settings.execs.value_or(runs_in_turn), runs_in_turn);
}

void set_max_len(const Variable& variable) {
  const std::uint64_t size = variable.number({1, Target::largest_max_len});
  if (variable.target.max_len == Target{}.max_len) variable.target.max_len = size;
}

void set_min_len(const Variable& variable) {
  const std::uint64_t size = variable.number({0, Target::largest_max_len});
  if (variable.settings.min_len == 0) variable.settings.min_len = size;
}

void import_nothing(const Variable& variable) {
  variable.settings.sync.clear();
  variable.settings.foreign_queues.clear();
}

template <std::string Target::* Field>
void set_default(const Variable& variable) {
  if ((variable.target.*Field).empty()) variable.target.*Field = variable.value;
}

// In each table, `names` holds shell patterns, and the first row that matches applies.
struct Honoured {
  std::string_view names;
  void (*apply)(const Variable&);
};

struct Explained {
  std::string_view names;
  std::string_view reason;
};

constexpr std::uint64_t cycles_until_done = 100;

constexpr Honoured honoured_variables[] = {
    {"AFL_PRELOAD", add_preloads},
    {"AFL_TARGET_ENV", set_with_spaces},
    {"QEMU_SET_ENV", set_with_commas},
    {"QEMU_UNSET_ENV", unset_for_target},
    {"QEMU_LD_PREFIX", set_default<&Target::sysroot>},
    {"QEMU_ARGV0", set_default<&Target::argv0>},
    // These are part of every target's environment.
    {"AFL_PERSISTENT AFL_DEFER_FORKSRV AFL_IGNORE_PROBLEMS AFL_LD_LIMIT_MB AFL_LD_HARD_FAIL "
     "AFL_LD_NO_CALLOC_OVER AFL_ALIGNED_ALLOC QEMU_TB_SIZE",
     [](const Variable& /*variable*/) {}},
    {"AFL_EARLY_FORKSERVER AFL_OLD_FORKSERVER AFL_IGNORE_PROBLEMS_COVERAGE AFL_FUZZER_LOOPCOUNT "
     "AFL_DRIVER_* AFL_*_DRIVER_NO_HOOK AFL_DISABLE_LLVM_INSTRUMENTATION AFL_LD_VERBOSE "
     "AFL_RANDOM_ALLOC_CANARY AFL_TOKEN_FILE",
     pass_to_target},
    {"AFL_USE_QASAN AFL_USE_FASAN", [](const Variable& it) { it.target.check_heap = true; }},
    {"AFL_CRASH_EXITCODE", add_crash_exit_code},
    {"AFL_QEMU_INST_RANGES AFL_FRIDA_INST_RANGES", cover_modules},
    {"AFL_QEMU_EXCLUDE_RANGES AFL_FRIDA_EXCLUDE_RANGES", exclude_modules},
    {"AFL_HANG_TMOUT", set_hang_time},
    {"AFL_IGNORE_TIMEOUTS", [](const Variable& it) { it.disable("timed-out"); }},
    {"AFL_CUSTOM_MUTATOR_LIBRARY AFL_PYTHON_MODULE", load_custom_mutator},
    {"AFL_CUSTOM_MUTATOR_ONLY", leave_only_custom_mutators},
    {"AFL_INPUT_LEN_MIN", set_min_len},
    {"AFL_INPUT_LEN_MAX", set_max_len},
    {"AFL_EXIT_ON_TIME", [](const Variable& it) { it.settings.dry_seconds = it.number(); }},
    {"AFL_EXIT_WHEN_DONE", [](const Variable& it) { it.settings.dry_cycles = cycles_until_done; }},
    {"AFL_EXIT_ON_SEED_ISSUES", [](const Variable& it) { it.settings.strict_seeds = true; }},
    {"AFL_BENCH_UNTIL_CRASH", [](const Variable& it) { it.settings.until_crash = true; }},
    {"AFL_BENCH_JUST_ONE", stop_after_one_turn},
    {"AFL_DISABLE_TRIM AFL_NO_TRIM", [](const Variable& it) { it.disable("trim"); }},
    {"AFL_NO_SYNC", import_nothing},
    {"AFL_NO_AFFINITY", [](const Variable& it) { it.declarations.give("--no-affinity"); }},
    {"AFL_NO_FORKSRV", [](const Variable& it) { it.declarations.give("--executor-mode", "fork"); }},
    {"AFL_TMPDIR", [](const Variable& it) { setenv("TMPDIR", it.value.c_str(), 1); }},
};

constexpr Explained refused_variables[] = {
    {"AFL_POST_LIBRARY", "AFL++ has replaced it; use a custom mutator's post_process"},
    {"AFL_QEMU_PERSISTENT_HOOK AFL_FRIDA_PERSISTENT_HOOK AFL_FRIDA_JS_SCRIPT",
     "Braid cannot run a hook; unset it, and let the target read @@ or standard input"},
    {"AFL_CODE_START AFL_CODE_END",
     "Braid chooses coverage by module, not by address; unset it, and use --cover"},
    {"AFL_EXITPOINT", "Braid cannot end a run at an address; unset it"},
    {"AFL_QEMU_CUSTOM_BIN AFL_CS_CUSTOM_BIN",
     "Braid runs the target in its own emulator; unset it, and name the target itself"},
    {"AFL_LD_PRELOAD", "its name is now AFL_PRELOAD; set that instead"},
};

constexpr Explained ignored_variables[] = {
    {"AFL_ENTRYPOINT AFL_*_PERSISTENT_* AFL_QEMU_SNAPSHOT AFL_NO_SNAPSHOT",
     "every run starts from a snapshot that Braid places itself"},
    {"AFL_INST_LIBS", "libraries count already, but for the C and C++ runtimes; see --cover"},
    {"AFL_MAP_SIZE AFL_MAPSIZE AFL_INST_RATIO", "each edge has a counter of its own"},
    {"AFL_*COMPCOV* AFL_CMPLOG_*", "comparisons need no tuning"},
    {"AFL_QEMU_FORCE_DFL", "a run that exits from the handler of a fault is a crash already"},
    {"AFL_AUTORESUME AFL_NO_FASTRESUME", "a campaign that is there is always resumed"},
    {"AFL_SKIP_CRASHES AFL_IGNORE_SEED_PROBLEMS AFL_CRASHING_SEEDS_AS_NEW_CRASH",
     "a seed that crashes or hangs is always saved, and the campaign goes on"},
    {"AFL_POST_PROCESS_KEEP_ORIGINAL", "queue/ has what the target got, and forms/ the original"},
    {"AFL_KEEP_TIMEOUTS", "an input that times out on new edges is saved in hangs/"},
    {"AFL_SKIP_CPUFREQ AFL_SKIP_BIN_CHECK AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES AFL_ALLOW_TMP "
     "AFL_TRY_AFFINITY AFL_NO_WARN_INSTABILITY",
     "Braid has no such check"},
    {"AFL_IMPORT_FIRST AFL_SYNC_TIME AFL_FINAL_SYNC",
     "inputs are imported at the start, and twice a second"},
    {"AFL_NO_UI AFL_FORCE_UI AFL_NO_COLO*R AFL_NO_CPU_RED AFL_QUIET AFL_PIZZA_MODE",
     "the status screen is shown on a terminal, and plain lines elsewhere"},
    {"AFL_STATSD* AFL_FUZZER_STATS_UPDATE_INTERVAL",
     "the figures are in fuzzer_stats and stats.json"},
    {"AFL_DEBUG* AFL_QEMU_DEBUG_MAPS", "braid run --show-output shows what the target says"},
    {"AFL_FORKSRV_INIT_TMOUT", "start-up may take 30 s, or ten times -t"},
    {"AFL_*KILL_SIGNAL", "a run that times out is always killed"},
    {"AFL_FAST_CAL AFL_CAL_FAST AFL_NO_STARTUP_CALIBRATION AFL_CYCLE_SCHEDULES AFL_SHUFFLE_QUEUE "
     "AFL_EXPAND_HAVOC_NOW AFL_NO_ARITH AFL_MAX_DET_EXTRAS AFL_*_REDUNDANT AFL_TESTCACHE_*",
     "Braid has stages and a scheduler of its own; see --list-parts"},
    {"AFL_USE_* AFL_LLVM_* AFL_GCC_* AFL_CC* AFL_CXX AFL_AS* AFL_CMPLOG AFL_HARDEN "
     "AFL_DONT_OPTIMIZE AFL_NO_BUILTIN AFL_NOOPT",
     "only AFL++'s compilers read that"},
    {"QASAN_*", "--check-heap needs no tuning"},
    {"AFL_PATH AFL_QEMU_* AFL_FRIDA_* QEMU_*", "Braid has an emulator of its own"},
    {"AFL_*", "Braid has no such setting"},
};

template <class Row, std::size_t Size>
const Row* row_for(const Row (&table)[Size], const std::string& name) {
  for (const Row& row : table) {
    for (const std::string& pattern : split(row.names, " ")) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return &row;
    }
  }
  return nullptr;
}

// To AFL++, an empty variable is not set.
std::map<std::string, std::string> variables_that_are_set() {
  std::map<std::string, std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view text = *each;
    const std::size_t equals = text.find('=');
    if (equals < text.size() - 1)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

}  // namespace

std::vector<std::string> read_afl_variables(Declarations& declarations, Settings& settings) {
  const std::map<std::string, std::string> variables = variables_that_are_set();
  std::map<const Honoured*, std::vector<std::string>> honoured;
  std::map<const Explained*, std::vector<std::string>> ignored;
  for (const auto& [name, value] : variables) {
    if (const Explained* refusal = row_for(refused_variables, name)) {
      throw UsageError(fmt::format("{} is set, but {}", name, refusal->reason));
    }
    if (const Honoured* row = row_for(honoured_variables, name)) {
      honoured[row].push_back(name);
    } else if (const Explained* excuse = row_for(ignored_variables, name)) {
      ignored[excuse].push_back(printable(name));
    }
  }
  // Rows apply in the table's order, since the program is looked for in the sysroot that an earlier
  // row sets.
  for (const auto& [row, names] : honoured) {
    for (const std::string& name : names) {
      row->apply({name, variables.at(name), declarations, settings});
    }
  }
  std::vector<std::string> notices;
  notices.reserve(ignored.size());
  for (const auto& [row, names] : ignored) {
    notices.push_back(fmt::format("{} {} ignored: {}", fmt::join(names, ", "),
                                  names.size() == 1 ? "is" : "are", row->reason));
  }
  return notices;
}

}  // namespace braid::detail
