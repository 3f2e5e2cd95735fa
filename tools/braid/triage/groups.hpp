// A campaign's findings, grouped by cause. Names in here are as the files have them: whoever shows
// one has to escape it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <braid/base/records/crash.hpp>
#include <braid/framework/known_findings.hpp>
#include <braid/framework/store/input_files.hpp>

#include "replay/tool_session.hpp"
#include "support/stored_campaign.hpp"
#include "triage/packages.hpp"

namespace braid {

struct NamedFrame {
  std::string module;         // The name of its file. Empty if the place is not known.
  std::uint32_t offset = 0;   // In that file.
  std::uint64_t address = 0;  // As a disassembler shows it.
  std::string function;       // This and the file are empty where there are no symbols.
  std::string file;
  unsigned line = 0;
  bool in_runtime = false;
  bool guessed = false;

  // "parser+0x11a9", or "unknown".
  [[nodiscard]] std::string place() const;

  // "parser+0x11a9 in read_header at parser.c:17".
  [[nodiscard]] std::string text() const;
};

// Innermost first.
using NamedStack = std::vector<NamedFrame>;

// "SIGSEGV, write", "panic", "hang".
[[nodiscard]] std::string title_of(const Finding& finding, CrashKind kind);

struct CrashGroup {
  struct Path {
    NamedStack stack;
    std::size_t count = 0;  // Of inputs.
  };

  struct Block {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    NamedStack allocated;
    NamedStack freed;  // Empty if it has not been.
  };

  // The write to the heap from which the crashes follow. The group's address, instruction and block
  // are then this write's.
  struct Corruption {
    CrashKind kind;
    NamedStack stack;
  };

  Finding finding;
  NamedFrame location;
  std::optional<Package> package;  // Of the location's module.
  std::set<std::uint64_t> fingerprints;
  bool is_known = false;
  std::vector<InputFile> inputs;  // The smallest first, and those that fail silently last.
  std::vector<Path> stacks;       // Each once, in the order of the inputs.

  // The remaining fields describe the smallest input.
  std::uint64_t input_size = 0;
  CrashKind kind = CrashKind::signal;
  std::optional<std::uint64_t> address;
  std::string instruction;  // The innermost frame's. Empty if it cannot be read.
  std::optional<Block> block;
  std::optional<Corruption> corruption;
  std::string reason;                    // An oracle's, if it gives one.
  std::vector<std::string> last_words;   // Printable lines.
  std::optional<bool> repeats_natively;  // Nothing if it was not tried.
  std::string native_ending;             // "SIGSEGV", "exit 0", "timeout", or why it was not tried.

  // Lines for a shell that repeat the crash. The first is without the emulator if that will do.
  std::string command;
  std::string emulator_command;
  std::string c_program;  // That repeats it, if the target is a library.
};

// An input that is in no group, because it no longer fails in the same way under the emulator, or
// has no file of its own.
struct Unrepeated {
  enum class State : std::uint8_t { gone, fails_elsewhere, not_run };

  InputFile input;
  std::string ending;  // "exit 0", or why it could not be run.
  State state = State::gone;
  Fingerprints fingerprints{};
  bool is_known = false;
  bool is_in_flight = false;
};

// In each list, the groups with the most inputs come first.
struct CrashGroups {
  std::vector<CrashGroup> groups{};  // Of crashes.
  std::vector<CrashGroup> hangs{};
  std::vector<CrashGroup> out_of_memory{};
  std::vector<Unrepeated> unrepeated{};
};

// A hang takes all the time that it is given, under the emulator and again natively. If hangs are
// only glanced at, each is placed by the start of its run.
enum class Hangs : bool { waited_for, glanced_at };

// Runs each file in spool/, crashes/, hangs/ and oom/ again, with a progress bar. `tool` has the
// campaign's target, and `return_to_launch_directory` has been called. Without such files it starts
// nothing. Without `known` it makes no fingerprints, which take time in a large program, and takes
// a hang that starts like an earlier one for the same. Throws UsageError if the target cannot run,
// and Stopped.
[[nodiscard]] CrashGroups group_crashes(const StoredCampaign& campaign, const ToolSession& tool,
                                        const KnownFindings* known, Hangs hangs);

}  // namespace braid
