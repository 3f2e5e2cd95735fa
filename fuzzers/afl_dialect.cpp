#include <braid/fuzzers/afl_dialect.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/fuzzers/afl_variables.hpp>

namespace braid {
namespace {

constexpr std::string_view lone_instance = "default";
constexpr std::string_view added_seeds = "addseeds";  // Where afl-addseeds writes, within OUT.

// Megabytes, unless a suffix says otherwise.
std::string memory_in_megabytes(const std::string& text) {
  if (text == "none") return "0";
  const std::size_t unit =
      text.empty() ? std::string::npos : std::string_view("kMGT").find(text.back());
  if (unit == std::string::npos) return text;
  const std::uint64_t amount = parse_number("-m", text.substr(0, text.size() - 1), {0, 1 << 30});
  return std::to_string(unit == 0 ? (amount + 1023) >> 10 : amount << (10 * (unit - 1)));
}

std::string instance_name(const std::string& text) {
  constexpr std::size_t longest_name = 32;
  // Old versions of AFL divided the deterministic stage by what follows a colon.
  std::string name = text.substr(0, text.find(':'));
  if (name.size() > longest_name || !consists_of(name, "_-")) {
    throw UsageError(
        fmt::format("-M and -S take a name of up to {} letters, digits, _ or -, not {}",
                    longest_name, quoted(text)));
  }
  if (name == added_seeds) {
    throw UsageError("the name addseeds is kept for afl-addseeds; give -M or -S another");
  }
  return name;
}

void declare_refused(Declarations& declarations) {
  const auto refuse = [&](Flag flag) {
    const std::string message = fmt::format("{} is not supported: {}", flag.names, flag.help);
    flag.help = "Refused: " + flag.help;
    declarations.option(flag, [message](const std::string&) { throw UsageError(message); });
  };
  refuse({"-U", "", "there is no Unicorn mode; name the Linux program itself"});
  refuse({"-W", "", "there is no Wine mode; name a Linux program"});
  refuse({"-X", "", "there is no Nyx mode; name the Linux program itself"});
  refuse({"-Y", "", "there is no Nyx mode; name the Linux program itself"});
  refuse({"-w", "PROGRAM", "there is one target; fuzz the sanitizer's build as another -S"});
}

void declare_honoured(Declarations& declarations, Settings& settings, bool& is_named) {
  declarations.alias({"-V", "SECONDS", ""}, "--time");
  declarations.alias({"-E", "N", ""}, "--execs");
  declarations.alias({"-s", "N", ""}, "--seed");
  declarations.alias({"-x", "FILE|DIR", ""}, "--dict");
  declarations.alias({"-f", "PATH", ""}, "--file");
  declarations.alias({"-e", "EXT", ""}, "--extension");
  declarations.alias({"-G", "BYTES", ""}, "--max-len");
  declarations.alias({"-m", "MB|none", ""}, "--memory", memory_in_megabytes);
  declarations.alias({"-t", "MS[+]", ""}, "--timeout", [](const std::string& text) {
    return text.ends_with('+') ? text.substr(0, text.size() - 1) : text;
  });

  settings.instance = lone_instance;
  const auto name_instance = [&settings, &is_named](bool is_main) {
    return [&settings, &is_named, is_main](const std::string& name) {
      settings.instance = instance_name(name);
      settings.is_main = is_main;
      is_named = true;
    };
  };
  declarations.option({"-S", "NAME", "Write to OUT/NAME, and import from the others in OUT"},
                      name_instance(false));
  declarations.option({"-M", "NAME", "The same, as the one that afl-fuzz -S imports from"},
                      name_instance(true));
  declarations.option({"-F", "DIR", "Import the files that appear in this folder"},
                      settings.foreign_queues);
  declarations.option({"-g", "BYTES", "Smallest input"}, settings.min_len,
                      {0, Target::largest_max_len});
  declarations.option({"-I", "COMMAND", "Run this in a shell after each new crash"},
                      settings.crash_command);
  declarations.option({"-C", "", "Explore crashes: keep only inputs that crash"},
                      settings.explore_crashes);
}

void declare_ignored(Declarations& declarations) {
  declarations.ignored({"-O", "", "the emulator takes the place of FRIDA"});
  declarations.ignored({"-A", "", "the emulator takes the place of CoreSight"});
  declarations.ignored({"-n", "", "the emulator has coverage for any program"});
  declarations.ignored({"-N", "", "the input file is kept from run to run"});
  declarations.ignored({"-B", "BITMAP", "edges are numbered otherwise; give -i the earlier queue"});
  declarations.ignored({"-R", "", "there is one mix of mutators"});
  declarations.ignored({"-u", "", "splicing is always on"});
  declarations.ignored({"-l", "LEVEL", "comparisons need no tuning"});
  declarations.ignored({"-P", "STRATEGY", "there is one mix of mutators"});
  declarations.ignored({"-a", "FORMAT", "there is one mix of mutators"});
  declarations.ignored({"-L", "MINUTES", "there is one mix of mutators"});
  declarations.ignored({"-d", "", "there is no deterministic stage"});
  declarations.ignored({"-D", "", "there is no deterministic stage"});
  declarations.ignored({"-z", "", "there is no deterministic stage"});
  declarations.ignored({"-Z", "", "the scheduler picks its own order"});
  declarations.ignored({"-b", "CORE", "a free core is picked; use taskset to choose one"});
  declarations.ignored({"-T", "TEXT", "the status screen shows the command"});
}

// AFL++ has schedules beyond AFLFast's, and a fuzzer may have none of them.
void declare_schedule(Declarations& declarations, std::vector<std::string>& notices) {
  const auto choose = [&](const std::string& schedule) {
    const SlotState* slot = declarations.find(schedule);
    if (declarations.has_option("--scheduler") && slot != nullptr) {
      return declarations.give("--scheduler", schedule);
    }
    notices.push_back(
        fmt::format("-p {} is ignored: this fuzzer has no such schedule", printable(schedule)));
  };
  declarations.option({"-p", "fast|coe|lin|quad|explore|exploit", "AFLFast's power schedule"},
                      choose);
}

void warn_of_missing(const std::vector<std::string>& folders, std::vector<std::string>& notices) {
  for (const std::string& folder : folders) {
    std::error_code absent;
    if (std::filesystem::is_directory(folder, absent)) continue;
    notices.push_back(
        fmt::format("warning: -F {} is no folder yet; it will be read once it is", quoted(folder)));
  }
}

void choose_imports(Settings& settings, bool is_named) {
  if (is_named) {
    settings.sync = settings.output;
  } else {
    // It is a foreign queue and not a peer, since a campaign with nothing left to try waits for
    // peers.
    settings.foreign_queues.push_back(std::filesystem::path(settings.output) / added_seeds /
                                      "queue");
  }
}

}  // namespace

Dialect afl_dialect(const std::function<void()>& choose_emulator) {
  struct Reading {
    Declarations* declarations = nullptr;
    bool is_named = false;
    std::vector<std::string> notices;
  };
  const auto reading = std::make_shared<Reading>();
  const auto declare_all = [choose_emulator, reading](Declarations& declarations,
                                                      Settings& settings) {
    reading->declarations = &declarations;
    if (choose_emulator) {
      declarations.option({"-Q", "", "Use the emulator even if the target has a fork server"},
                          [choose_emulator](const std::string&) { choose_emulator(); });
    } else {
      declarations.ignored({"-Q", "", "this fuzzer has one executor"});
    }
    declare_honoured(declarations, settings, reading->is_named);
    declarations.option({"-c", "PROGRAM", "For a fork server: its CmpLog build"},
                        [&settings](const std::string& program) {
                          settings.cmplog = program == "-" ? "" : program;
                        });
    declare_schedule(declarations, reading->notices);
    declare_ignored(declarations);
    declare_refused(declarations);
  };
  const auto finish = [reading](Settings& settings) {
    warn_of_missing(settings.foreign_queues, reading->notices);
    choose_imports(settings, reading->is_named);
    std::ranges::copy(detail::read_afl_variables(*reading->declarations, settings),
                      std::back_inserter(reading->notices));
  };
  // Not sooner, since `braid fuzz` reads its command line again for a target with a fork server.
  const auto check = [reading](const Settings& /*settings*/) {
    for (const std::string& notice : reading->notices) fmt::print(stderr, "{}\n", notice);
    return true;
  };
  return {.name = "braid fuzz",
          .summary = "Fuzzes a Linux program as shipped: no source, harness or addresses.",
          .declare = declare_all,
          .finish = finish,
          .check = check};
}

}  // namespace braid
