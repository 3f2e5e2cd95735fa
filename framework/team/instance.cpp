#include <braid/framework/team/instance.hpp>

#include <fmt/format.h>

#include <braid/base/random.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view main_mark = "is_main_node";

}  // namespace

Instance::Instance(Settings& settings, const Assignment& assignment)
    : team_(settings), assignment_(assignment) {
  settings.execs = assignment.execs;
  if (!opens_the_campaign()) {
    // Or it would make the same inputs as another, and after a restart the one that ended it.
    settings.random_seed =
        mix(settings.random_seed.value_or(0), mix(assignment.member, assignment.restarts));
  }
  if (assignment.has_begun) settings.seeds.clear();  // They may be gone by now.
  if (is_first()) return;
  // The first reads the seeds and the peers, and passes on what is of use.
  settings.instance = team_.name(assignment.member);
  settings.seeds.clear();
  settings.sync.clear();
  settings.foreign_queues.clear();
  settings.is_main = false;
}

Instance::~Instance() {
  if (!main_mark_.empty()) unlink(main_mark_.c_str());
}

void Instance::join(const Session& session, OutputDirectory& output, const Resumption& resumption) {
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

  // What others have and this one has passed over may be of use now.
  if (resumption.target_changed || output.files(Folder::queue).empty()) {
    fs::remove_all(output.root() / ".synced");
  }
  fs::remove(output.root() / main_mark);
  siblings_.emplace(team_, assignment_.member, *journal_, session.settings.target.max_len);
}

void Instance::become_main(OutputDirectory& output) {
  output.put(main_mark, {});
  main_mark_ = output.root() / main_mark;
}

std::chrono::steady_clock::duration Instance::idle_at(std::uint64_t execs) {
  const auto now = std::chrono::steady_clock::now();
  if (std::exchange(idle_at_, execs) != execs) idle_since_ = now;
  return now - idle_since_;
}

}  // namespace braid::framework
