// The shared memory between the executor and the runtime in the emulator. Both are built from this
// header together, so it has no version.
//
// The executor fills in some jobs and raises `submitted`. The emulator runs them in order, raising
// `completed`, and wakes the executor after the last. Everything starts as zeros, and pages that
// are never touched cost nothing. The target can overwrite any of it: readers check what they read.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <cstring>
#include <string_view>

#include <climits>

#include <braid/base/records/comparison.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/base/records/domain.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/base/records/probe.hpp>
#include <braid/base/records/socket_endpoint.hpp>
#include <braid/emulator/protocol/crash_record.hpp>
#include <braid/emulator/protocol/process_table.hpp>
#include <braid/emulator/protocol/quota.hpp>
#include <braid/emulator/protocol/refusal.hpp>
#include <braid/emulator/protocol/signal.hpp>
#include <braid/observers/trace_format.hpp>

namespace braid::protocol {

inline constexpr std::uint32_t max_jobs = 32;
// A fresh job has a slot of its own, so that the results of the last batch stay as they are.
inline constexpr std::uint32_t fresh_slot = max_jobs;
inline constexpr std::uint32_t job_slots = max_jobs + 1;
inline constexpr std::uint32_t max_edges = 1 << 20;
inline constexpr std::uint32_t max_hits = 4 * max_edges;
inline constexpr std::uint32_t max_modules = 1024;
inline constexpr std::uint32_t max_module_filters = 64;
inline constexpr std::uint32_t max_fuzzed_arguments = 64;
inline constexpr std::uint32_t max_unlogged_comparisons = 1 << 22;
inline constexpr std::uint32_t max_comparisons = 100'000;
inline constexpr std::uint32_t max_calls = 16'384;
inline constexpr std::uint32_t max_probes = 256;

template <std::size_t Capacity>
class Text {
 public:
  static constexpr std::size_t max_size = Capacity - 1;

  void set(std::string_view text) { chars_[text.copy(chars_.data(), max_size)] = '\0'; }
  [[nodiscard]] std::string_view get() const {
    return {chars_.data(), strnlen(chars_.data(), max_size)};
  }

 private:
  std::array<char, Capacity> chars_;
};

using Path = Text<PATH_MAX>;

// An array to which any thread of any process can append. `claimed` may pass the capacity.
template <class T, std::uint32_t Capacity>
struct Log {
  std::atomic<std::uint32_t> claimed;
  std::array<T, Capacity> items;

  // Null once `limit` have been claimed.
  T* claim(std::uint32_t limit = Capacity) {
    limit = std::min(limit, Capacity);
    if (claimed.load(std::memory_order_relaxed) > limit) return nullptr;
    const std::uint32_t index = claimed.fetch_add(1, std::memory_order_relaxed);
    return index < limit ? &items[index] : nullptr;
  }

  [[nodiscard]] std::span<T> filled(std::uint32_t limit = Capacity) {
    return {items.data(), std::min({claimed.load(), limit, Capacity})};
  }
};

using Clock = std::chrono::steady_clock;

struct ContainmentConfig {
  bool on;
  bool network;
  Path overlay;
  Path working_directory;
  Text<4 * PATH_MAX> writable;  // One to a line.
  Quota quota;
};

// What the processes of a contained run have taken, together, and the first refusal of each kind.
struct Containment {
  std::atomic<std::uint32_t> files;
  std::atomic<std::uint64_t> disk;
  std::atomic<bool> overlay_in_use;
  std::atomic<std::uint32_t> refused;  // A bit for each kind.
  std::array<Text<1024>, refusal_kinds> subjects;
};

// As in SocketEndpoint.
struct Endpoint {
  SocketEndpoint::Transport transport;
  std::uint16_t port;
  bool target_is_client;
  Text<1024> address;
};

using Endpoints = Log<Endpoint, 16>;

// Whether the input goes to a socket. It may, if it has been given no place but standard input.
enum class SocketInput : std::uint8_t { no, maybe, yes };

struct SocketConfig {
  SocketInput input;
  bool may_be_server;  // It gets a copy of any file that it could write natively, such as its log.
  bool are_real;       // Apart from the one that gets the input.
  Endpoint endpoint;
};

// What the runtime has found out about the target's sockets (kernel/sockets/conversation.hpp).
struct SocketReport {
  enum class Verdict : std::uint8_t {
    none,
    chosen,
    // After any of these, the emulator does nothing more.
    chosen_too_late,  // It has to start again, and be told the endpoint.
    ambiguous,
    absent,
    unread,
  };

  // If the snapshot comes before the target has shown where it takes its input, one run is a probe,
  // which ends as soon as it does.
  bool needs_probe;
  bool is_probing;  // Set by the executor.
  Verdict verdict;
  Endpoint chosen;
  Endpoints offered;     // At which it listens.
  Endpoints sought;      // Which it has failed to reach.
  Text<256> last_words;  // To its peer, during start-up.
};

// The conversation, for --show-output.
struct Transcript {
  Log<char, 16 << 20> text;
  std::uint32_t greeting;  // The size of the first part, which is from before the snapshot.
  char speaker;            // Whose line is unfinished, if any is.
};

// Written once by the executor, and copied by each emulator before its program starts.
struct Config {
  Path input_path;
  Path scratch;
  Path sysroot;
  Text<4 * PATH_MAX> shared_paths;  // As in Sysroot, one to a line.
  bool always_fork;
  bool fast_translation;
  bool snapshot_early;  // It comes before the first child, or the first change to a file.
  bool show_output;
  bool keep_output;
  EmulatedDomains domains;
  bool check_heap;
  bool record_hangs;
  std::bitset<256> crash_exit_codes;
  ContainmentConfig containment;
  SocketConfig sockets;
  std::uint64_t memory_limit;  // Beyond it allocations fail. 0 for none.
  std::array<std::uint32_t, max_fuzzed_arguments> argument_sizes;  // Up to the first zero.
  bool optional_arguments;
};

struct ModuleFilter {
  Text<1024> name;
  bool covers;
  bool matched;     // Set by the runtime.
  bool read_input;  // Likewise, if it excludes a program by its path, and that has read the input.
};

// A function or a module in which the tracer makes no queries.
struct QuietName {
  Text<1024> name;
  bool matched;  // Set by the runtime.
};

using QuietNames = Log<QuietName, 256>;

struct Probe {
  ProbeKind kind;
  Text<1024> name;
  Text<1024> module;
  std::uint64_t address;
  ProbeActions actions;
  // The runtime sets these. The second is a register or a symbol that it has not found.
  std::uint8_t matched;
  Text<128> unknown_name;
};

// The probes that one run passed.
struct ProbeLog {
  struct Extent {
    std::uint32_t offset;  // In `bytes`.
    std::uint32_t size;
  };
  struct Record {
    std::uint64_t probe;
    CodeLocation caller;
    std::array<std::uint64_t, max_probe_arguments> arguments;
    std::array<Extent, max_probe_arguments> bytes;
    std::uint64_t result;
    std::array<std::uint64_t, max_probe_reads> values;
    Extent memory;
  };

  Log<Record, 1 << 14> records;
  std::atomic<std::uint32_t> bytes_used;  // May pass the capacity.
  std::array<std::uint8_t, 1 << 20> bytes;
};

// The start of what one run has written to a stream.
struct KeptStream {
  std::atomic<std::uint64_t> size;  // May pass the capacity.
  std::array<char, 1 << 20> text;

  void append(std::string_view more) {
    const std::uint64_t before = size.fetch_add(more.size(), std::memory_order_relaxed);
    if (before < text.size()) more.copy(&text[before], text.size() - before);
  }
};

// A bit for each feature of a domain that one run has.
using FeatureBits = std::array<std::uint64_t, (1 << domain_bits) / 64>;

// What a run leaves only if Config asks for it.
struct Extras {
  KeptStream output;
  KeptStream errors;
  std::array<FeatureBits, emulated_domain_names.size()> features;
};

struct Watch {
  std::uint32_t comparisons;  // How many to log.
  std::uint32_t calls;
  CodeLocation probe_site;  // If not zero, only that site's `probe_occurrence` is logged.
  std::uint32_t probe_occurrence;
  bool trace;
  trace::Techniques techniques;

  [[nodiscard]] bool any() const { return comparisons > 0 || calls > 0; }

  // A traced run gets ten times as long as the user has allowed.
  [[nodiscard]] Clock::duration stretch(Clock::duration limit) const {
    return trace ? 10 * limit : limit;
  }
};

// How a run ended, in one word, so that the first thread to know can claim the right to say.
struct Ending {
  bool known;
  Outcome outcome;
  std::uint8_t code;
  bool by_clock;  // For a time-out: it was the time limit, not the limit on work.
};

struct Job {
  // The request.
  std::uint32_t input_offset;
  std::uint32_t input_size;
  Work work_limit;
  Clock::duration time_limit;
  Clock::duration idle_limit;  // How much virtual time the run may skip while every thread waits.
  Clock::duration patience;    // How long the run may go on once it might be blocked.
  Watch watch;
  std::atomic<bool> cancelled;  // The executor no longer wants it. It then gets no ending.

  // The result.
  std::atomic<Ending> ending;
  std::atomic<Work> work;
  std::atomic<std::uint32_t> probe_hits;
  std::uint32_t unlogged_comparisons;  // Of hot sites, once the log is half full.
  CrashClaims crash_claims;
  Jump stray_return;  // A return to a place that follows no call, or zeros.
  Clock::duration elapsed;
  std::uint32_t first_hit;
  std::uint32_t hit_count;
  Text<32> irreversible;         // What made the run so, if anything.
  std::atomic<bool> over_quota;  // It was refused a task, a file or space on the disk.
  bool restored;
  Stall stall;

  void end(Outcome outcome, int code, bool by_clock = false) {
    Ending none{};
    ending.compare_exchange_strong(none,
                                   {true, outcome, static_cast<std::uint8_t>(code), by_clock});
  }

  void clear_result() {
    ending.store({}, std::memory_order_relaxed);
    work.store(0, std::memory_order_relaxed);
    probe_hits.store(0, std::memory_order_relaxed);
    unlogged_comparisons = 0;
    crash_claims.clear();
    stray_return = {};
    hit_count = 0;
    irreversible.set({});
    over_quota.store(false, std::memory_order_relaxed);
    restored = false;
    stall = Stall::none;
  }
};

// The executor sets it and nothing changes it, so another value shows that the target has.
using Seal = std::uint64_t;
inline constexpr Seal intact = 0x6465'6c61'6573'2042;

using VariableName = Text<128>;

struct Control {
  Seal seal;
  Signal ready;  // The snapshot has been taken.
  Signal submitted;
  Signal completed;
  // What has been submitted is one job, for a worker that has run no other and will run no other.
  bool fresh;
  std::atomic<Clock::time_point> started;   // Of the running job.
  std::atomic<Clock::time_point> deadline;  // Zero between jobs.
  Text<512> failure;                        // Why the runtime gave up, if it has.
  Text<32> snapshot_call;
  bool wants_early_snapshot;   // This one has something that no restore can put back.
  bool snapshot_is_early;      // That call does not use the input.
  Text<1024> library_folders;  // Where the loader has looked, one to a line.
  bool idle_is_exit;  // Set by the executor: a run that goes idle has finished, and is no hang.
  std::uint8_t passed_heap_errors;  // Likewise. See Target.
  bool input_touched;
  bool input_precedes_children;
  bool child_crashed_early;  // Before its run had used the input, so that it was ignored.
  bool translates_fast;      // The first program has the fast translator.
  bool heap_used;            // Through the heap checker.
  bool lazy_dlopen_failed;
  Log<VariableName, 128> asked_variables;  // Of getenv, each once.
  SocketReport sockets;
  std::uint32_t hits_used;
  ErrorOutput error_output;  // Of the last run.
};

// Gives each edge a dense index, for as long as the executor lives. Index 0 is no edge.
struct EdgeTable {
  struct Edge {
    CodeLocation from;
    CodeLocation to;
    std::uint32_t next;  // In its bucket.
  };

  Seal seal;
  Log<Edge, max_edges - 1> edges;  // Edge number N is item N - 1.
  std::array<std::atomic<std::uint32_t>, 1 << 16> buckets;
  alignas(64) std::array<std::uint16_t, max_edges> counters;

  [[nodiscard]] auto& bucket_of(CodeLocation from, CodeLocation to) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return buckets[((from * golden_ratio + to) * golden_ratio >> 32) % buckets.size()];
  }
};

struct Module {
  std::uint32_t id;  // The upper half of its locations.
  bool covered;
  Text<256> name;
  Text<1024> path;
};

// What workers have translated, so that their parent can do the same and later ones start warm.
struct Translation {
  struct Block {
    std::uint64_t pc;
    std::uint64_t base;
    std::uint32_t flags;
    std::uint32_t variant;
    std::uint32_t mapping =
        0;  // Its place in `code_mappings` plus one, or 0 for the snapshot's code.
  };
  enum class Kind : std::uint8_t { block, first_exit, second_exit, indirect_jump, fragment };

  Kind kind;
  std::uint32_t jump_key;  // For a fragment, its other fields, a byte each.
  Block from;
  Block to;
  Slot family = 0;  // Both as in snapshot/translation_log.hpp.
  std::uint8_t space = 0;
};

// Code that a run has mapped from a file.
struct CodeMapping {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t file_start;  // Where offset 0 would be.
  std::uint64_t version;
  bool covered;
  Text<1024> path;
};

// The memory that one process of a run was using when it last looked.
struct MemoryShare {
  std::atomic<pid_t> process;
  std::atomic<std::uint64_t> bytes;
};

struct Channel {
  Config config;
  Log<ModuleFilter, max_module_filters> module_filters;
  Control control;
  std::array<Job, job_slots> jobs;
  Containment containment;
  ProcessTable processes;
  Log<MemoryShare, 1024> memory_shares;
  alignas(64) std::array<std::uint8_t, 2 << 20> network;  // Only the runtime knows its form.
  Transcript transcript;
  EdgeTable edge_table;
  Log<Module, max_modules> modules;
  Log<Translation, 1 << 16> translations;
  Log<CodeMapping, max_modules> code_mappings;
  std::uint32_t translation_round;            // How often those two have been emptied.
  Log<std::uint64_t, 255> executed_programs;  // Hashes of their paths, by code space less one.
  std::atomic<std::uint64_t>
      blocks_translated;  // By workers. It stops rising once they start warm.
  Log<Comparison, max_comparisons> comparisons;
  Log<CallOperands, max_calls> calls;
  QuietNames quiet_names;
  trace::Pools trace;
  Log<Probe, max_probes> probes;
  std::array<ProbeLog, job_slots> probe_logs;
  std::array<Extras, job_slots> all_extras;
  std::array<CrashRecords, job_slots> crash_records;
  std::array<EdgeHit, max_hits> hits;  // Of the submitted jobs, one after another.

  // Their inputs follow this structure.
  [[nodiscard]] std::uint8_t* inputs() { return reinterpret_cast<std::uint8_t*>(this + 1); }

  // One of those that were last submitted.
  [[nodiscard]] Job& job(std::uint32_t number) {
    return jobs[control.fresh ? fresh_slot : number % max_jobs];
  }

  // The job that is running, or will be next.
  [[nodiscard]] Job& current_job() { return job(control.completed.load()); }

  [[nodiscard]] ProbeLog& probe_log(const Job& of) {
    return probe_logs[static_cast<std::size_t>(&of - jobs.data())];
  }

  [[nodiscard]] Extras& extras(const Job& of) {
    return all_extras[static_cast<std::size_t>(&of - jobs.data())];
  }

  [[nodiscard]] CrashRecord& crash_record(const Job& of, Crasher who) {
    return crash_records[static_cast<std::size_t>(&of - jobs.data())]
                        [static_cast<std::size_t>(who)];
  }
};

}  // namespace braid::protocol
