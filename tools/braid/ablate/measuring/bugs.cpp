#include "ablate/measuring/bugs.hpp"

#include <fcntl.h>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/scratch.hpp>

#include "ablate/measuring/bug_pattern.hpp"
#include "triage/corruption.hpp"
#include "triage/frame_names.hpp"

namespace braid::ablate {
namespace {

constexpr std::size_t largest_list = 16 << 20;
constexpr off_t longest_output = 1 << 20;  // Of more than this, the end is searched.

// Collects all that a target prints. A target inherits this process's standard error, so that goes
// here too for as long as the object lives.
class CapturedOutput {
 public:
  CapturedOutput()
      : file_(open((scratch_.root() / "output").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC,
                   0600)),
        own_errors_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
    if (!file_ || dup2(file_.get(), STDERR_FILENO) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot keep the target's output");
    }
  }
  ~CapturedOutput() { dup2(own_errors_.get(), STDERR_FILENO); }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;

  [[nodiscard]] int fd() const { return file_.get(); }

  // What has been printed since the last call.
  [[nodiscard]] std::string take() const {
    const off_t size = std::max<off_t>(lseek(fd(), 0, SEEK_END), 0);
    std::string text(static_cast<std::size_t>(std::min(size, longest_output)), '\0');
    if (pread(fd(), text.data(), text.size(), size - std::ssize(text)) < 0 ||
        ftruncate(fd(), 0) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot read the target's output");
    }
    return text;
  }

 private:
  executor_support::Scratch scratch_{Target{}};
  UniqueFd file_;
  UniqueFd own_errors_;
};

BugMoments bugs_by_pattern(const BugPattern& pattern, ReplaySetup setup,
                           std::span<const Find> finds) {
  const CapturedOutput output;
  setup.options.output_fd = output.fd();
  SecondReplay replay(setup);
  BugMoments bugs;
  for (const Find& find : finds) {
    replay.run(find);
    for (const std::string& name : pattern.names_in(output.take())) bugs.emplace(name, find.moment);
  }
  return bugs;
}

// Crashes have the same name if they are of one group, in any trial.
std::string bug_name(Crash crash, FrameNames& names) {
  crash.in_child = false;
  NamedFrame frame = names.name(Frame{crash.location});
  frame.file = std::filesystem::path(frame.file).filename();
  std::string name = fmt::format("{} at {}", title_of(crash.finding(), crash.kind), frame.text());
  if (crash.variant != 0) name += fmt::format(" (path {:08x})", crash.variant & 0xffffffff);
  return printable(name);
}

BugMoments bugs_by_group(const ReplaySetup& setup, std::span<const Find> finds) {
  if (finds.empty()) return {};
  SecondReplay replay(setup);
  Examiner examiner(replay.session());
  CorruptionFinder corruptions(examiner, setup.target);
  std::map<std::uint64_t, std::pair<Crash, double>> groups;
  for (const Find& find : finds) {
    const Replayer::Run run = replay.run(find);
    if (run.crash == nullptr) continue;
    const Examination seen{run, *run.crash, {}, {}, is_silent_finding(find.file)};
    const Crash crash = corruptions.cause_of(seen, read_input(find.file, setup.target.max_len))
                            .value_or(*run.crash);
    groups.try_emplace(crash.group(), crash, find.moment);
  }
  FrameNames names(replay.modules(), setup.target.sysroot);
  BugMoments bugs;
  for (const auto& [group, first] : groups) {
    double& moment = bugs.emplace(bug_name(first.first, names), first.second).first->second;
    moment = std::min(moment, first.second);
  }
  return bugs;
}

BugMoments own_crash_groups(const ReplaySetup& setup, std::span<const Find> finds) {
  std::vector<Find> crashing;
  std::ranges::copy_if(finds, std::back_inserter(crashing),
                       [](const Find& find) { return find.crashes && find.oracle.empty(); });
  BugMoments bugs = bugs_by_group(setup, crashing);
  for (const Find& find : finds) {
    if (!find.oracle.empty()) bugs.emplace("oracle " + printable(find.oracle), find.moment);
  }
  return bugs;
}

std::set<std::string> read_list(const Word& file) try {
  const Words names = split(text_of(read_file(file.text, largest_list)), " \t\r\n");
  if (names.empty()) {
    throw ExperimentError(file.line, quoted(file.text) + " lists no bug; put one name on a line");
  }
  return {names.begin(), names.end()};
} catch (const std::system_error& error) {
  throw ExperimentError(file.line,
                        fmt::format("{}; paths start from this file's folder", error.what()));
}

}  // namespace

void find_bugs(const BugRules& rules, const ReplaySetup& setup, std::span<const Find> finds,
               Result& result) {
  const ReplaySetup judge = rules.judge.text.empty() ? setup : setup.with(rules.judge.text);
  if (rules.pattern.text.empty()) {
    result.bugs = rules.given() ? bugs_by_group(judge, finds) : own_crash_groups(setup, finds);
    return;
  }
  result.bugs = bugs_by_pattern(BugPattern(rules.pattern), judge, finds);
  if (rules.listed.text.empty()) return;
  const std::set<std::string> listed = read_list(rules.listed);
  for (const auto& bug : *result.bugs) {
    if (!listed.contains(bug.first)) result.unlisted_bugs.insert(bug);
  }
  std::erase_if(*result.bugs, [&](const auto& bug) { return !listed.contains(bug.first); });
}

}  // namespace braid::ablate
