// How a Campaign works with others: the instances of -j, and peers.
#include <thread>

#include <braid/base/error.hpp>
#include <braid/framework/loop/campaign.hpp>
#include <braid/framework/team/instance.hpp>

namespace braid::framework::loop {
namespace {

using namespace std::chrono_literals;
using Kind = InstanceMessage::Kind;

constexpr double imports_period = 0.1;  // Seconds.

// How long a fuzzer with nothing to try waits for something new, if it may give up at all.
constexpr auto patience_with_siblings = 1s;
constexpr auto patience_with_peers = 5s;
constexpr auto nap = 50ms;

InstanceMessage farewell_after(const std::function<void()>& fuzz) try {
  fuzz();
  return {Kind::finished};
} catch (const Stopped&) {
  return {Kind::finished};
} catch (const UsageError& error) {
  return {Kind::usage_error, error.what()};
} catch (const DiskFull& error) {
  return {Kind::disk_full, error.what()};
} catch (const std::exception& error) {
  return {Kind::failure, error.what()};
}

}  // namespace

void Campaign::supervise(const std::function<void()>& fuzz, const std::function<void()>& release) {
  declarations_.begin_part(importing_.name);
  declarations_.counter("imported", importing_.effort.paths);

  const auto be_instance = [&](const Assignment& assignment, const MessageSocket& supervisor) {
    start_ = std::chrono::steady_clock::now();
    instance_ = std::make_unique<Instance>(settings_, assignment);
    display_.notice = [&](const std::string& line) { supervisor.send({Kind::notice, line}); };
    display_.update = [&](const Status& status) {
      const bool exhausted = instance_->is_exhausted_at(totals_.execs);
      supervisor.send({Kind::status, {}, status, session_execs(), exhausted});
    };
    InstanceMessage farewell = farewell_after(fuzz);
    if (farewell.kind == Kind::finished && stop_.has_its_crash()) {
      farewell.kind = Kind::found_crash;
    } else if (farewell.kind == Kind::finished && stop_.interrupted()) {
      farewell.kind = Kind::interrupted;
    }
    release();
    findings_.reset();
    instance_.reset();
    supervisor.send(farewell);
  };
  framework::supervise(session_, [this](const Status& status) { show(status); }, be_instance);
  const bool has_begun = !last_status_.instances.empty();
  if (!has_begun && stop_.out_of_time()) stopped_while_starting();
}

// The first instance answers for the whole team, since it alone is sure to get that far.
std::vector<SavedFinding> Campaign::saved_findings() const {
  const bool counts =
      settings_.findings.fail && (instance_->is_first() || instance_->was_restarted());
  std::vector<SavedFinding> saved;
  for (const Folder folder : finding_folders) {
    for (const auto& [number, file] : output_->files(folder)) {
      saved.push_back({folder, file, true, counts});
    }
  }
  if (!counts || !instance_->is_first()) return saved;
  for (const Member member : instance_->team().members()) {
    if (member == Team::first) continue;
    for (const Folder folder : finding_folders) {
      for (auto& file : numbered_files_in(instance_->team().folder(member) / name_of(folder))) {
        saved.push_back({folder, std::move(file), false, true});
      }
    }
  }
  return saved;
}

std::optional<Import> Campaign::next_import() {
  std::optional<Import> find = instance_->siblings().next();
  if (!find) next_imports_ = session_seconds() + imports_period;
  if (!find && settings_.jobs == 1) next_imports_.reset();
  return find;
}

bool Campaign::claim(const EntryInfo& entry) {
  return entry.transient() || instance_->journal().claim(stage_->name, entry.hash);
}

bool Campaign::claim_once(const EntryInfo& entry) {
  return entry.transient() || instance_->journal().claim_once(stage_->name, entry.hash);
}

bool Campaign::wait_for_others(bool in_cluster) {
  const bool has_peers = in_cluster || !settings_.sync.empty();
  if (!has_peers && settings_.jobs == 1) return false;
  // Peers are worth any wait, unless the campaign is to end by executions that may never come.
  const bool waits_for_ever = has_peers && (!settings_.execs || settings_.seconds);
  const auto patience = has_peers ? patience_with_peers : patience_with_siblings;
  if (instance_->idle_at(totals_.execs) > patience && !waits_for_ever) {
    if (settings_.jobs == 1) return false;
    instance_->give_up_at(totals_.execs);  // The supervisor stops when all have.
  }
  std::this_thread::sleep_for(nap);
  return true;
}

}  // namespace braid::framework::loop
