#include <braid/framework/team/instance.hpp>

#include <thread>

#include <fmt/format.h>

#include <braid/base/random.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view main_mark = "is_main_node";

constexpr auto between_imports = 100ms;

// How long a fuzzer with nothing to try waits for something new, if it may give up at all.
constexpr auto patience_with_siblings = 1s;
constexpr auto patience_with_peers = 5s;
constexpr auto nap = 50ms;

}  // namespace

Instance::Instance(Settings& settings, const Assignment& assignment)
    : settings_(settings), team_(settings), assignment_(assignment) {
  settings.execs = assignment.execs;
  if (!opens_the_campaign()) {
    // With the same seed it would repeat a sibling's inputs, or after a restart the input that
    // killed it.
    settings.random_seed =
        mix(settings.random_seed.value_or(0), mix(assignment.member, assignment.restarts));
  }
  if (assignment.has_begun) settings.seeds.clear();  // They may be gone by now.
  if (is_first()) return;
  // Only the first instance reads the seeds and the peers. The others import from it.
  settings.instance = team_.name(assignment.member);
  settings.seeds.clear();
  settings.sync.clear();
  settings.foreign_queues.clear();
  settings.is_main = false;
}

Instance::~Instance() {
  if (!main_mark_.empty()) unlink(main_mark_.c_str());
}

void Instance::join(const Session& session, CampaignStore& store) {
  const Resumption& resumption = store.resumption;
  const OutputDirectory& output = store.output;
  using enum Resumption::Memory;
  const fs::path common = team_.folder(Team::first);
  if (opens_the_campaign()) {
    const bool missing = resumption.memory == intact && !fs::exists(common / Journal::file_name);
    if (!Journal::tidy(common) || missing) {
      session.notice(fmt::format("the file 'journal' is {}, so instances may repeat some work",
                                 missing ? "missing" : "damaged"));
    }
  }
  journal_.emplace(common, assignment_.member, team_.size());
  if (resumption.memory == outdated && is_first()) {
    journal_->forget_all();
  } else if (resumption.memory != intact) {
    journal_->forget_own();
  }

  // Inputs of other fuzzers that were rejected before may be of use now, so they are read again.
  if (resumption.target_changed || output.files(Folder::queue).empty()) {
    fs::remove_all(output.root() / ".synced");
  }
  fs::remove(output.root() / main_mark);
  siblings_.emplace(team_, assignment_.member, *journal_, settings_.target.max_len);

  // The siblings have yet to start, and some of an earlier, larger team never will.
  for (const Member member : team_.members()) {
    if (member != Team::first && opens_the_campaign()) {
      store.findings.take_over_spool_of(team_.folder(member));
    }
  }
}

void Instance::become_main(OutputDirectory& output) {
  output.put(main_mark, {});
  main_mark_ = output.root() / main_mark;
}

// The first instance answers for the whole team, since it alone is sure to get that far.
std::vector<SavedFinding> Instance::saved_findings(const OutputDirectory& output) const {
  const bool counts = settings_.findings.fail && (is_first() || assignment_.restarts > 0);
  std::vector<SavedFinding> saved;
  for (const Folder folder : finding_folders) {
    for (const auto& [number, file] : output.files(folder)) {
      saved.push_back({folder, file, true, counts});
    }
  }
  if (!counts || !is_first()) return saved;
  for (const Member member : team_.members()) {
    if (member == Team::first) continue;
    for (const Folder folder : finding_folders) {
      for (auto& file : numbered_files_in(team_.folder(member) / name_of(folder))) {
        saved.push_back({folder, std::move(file), false, true});
      }
    }
  }
  return saved;
}

std::optional<Import> Instance::next_import() {
  std::optional<Import> find = siblings_->next();
  if (!find) next_imports_ = Clock::now() + between_imports;
  if (!find && team_.size() == 1) next_imports_.reset();
  return find;
}

bool Instance::wait_for_others(bool has_remote_peers, std::uint64_t execs) {
  const bool has_peers = has_remote_peers || !settings_.sync.empty();
  if (!has_peers && team_.size() == 1) return false;
  if (std::exchange(idle_at_, execs) != execs) idle_since_ = Clock::now();
  // Peers are worth any wait, unless the campaign is to end by executions that may never come.
  const bool waits_for_ever = has_peers && (!settings_.execs || settings_.seconds);
  const auto patience = has_peers ? patience_with_peers : patience_with_siblings;
  if (Clock::now() - idle_since_ > patience && !waits_for_ever) {
    if (team_.size() == 1) return false;
    exhausted_at_ = execs;  // The supervisor stops the campaign when all instances are exhausted.
  }
  std::this_thread::sleep_for(nap);
  return true;
}

}  // namespace braid::framework
