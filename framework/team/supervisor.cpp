#include <braid/framework/team/supervisor.hpp>

#include <poll.h>
#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <deque>
#include <exception>
#include <set>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/process/child_process.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/team/combined_status.hpp>

namespace braid::framework {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = InstanceMessage::Kind;

constexpr int tick_ms = 20;
constexpr auto between_screens = 250ms;
// A death is early if the instance has fuzzed for less than this.
constexpr auto early_death_limit = 5s;
constexpr unsigned max_early_deaths = 6;  // In a row.
constexpr auto first_delay = 50ms;        // Before a restart. It doubles with each early death.
constexpr auto time_to_stop = 60s;        // Enough to save a large state on a slow disk.

struct Instance {
  Assignment assignment;
  std::optional<ChildProcess> process;
  MessageSocket socket;                  // To that process.
  std::optional<Clock::time_point> due;  // When it is to be started.
  std::optional<Clock::time_point> fuzzing_since;
  std::optional<InstanceMessage> report;  // The latest status, even from before a restart.
  std::optional<InstanceMessage> ending;
  std::uint64_t earlier_execs = 0;  // Of its earlier processes.
  unsigned early_deaths = 0;

  [[nodiscard]] bool over() const { return !process && !due; }
};

// "died of SIGKILL", for a process that has ended.
std::string fate_of(const ChildProcess& process) {
  const int status = process.status().value_or(0);
  return WIFSIGNALED(status) ? "died of " + signal_name(WTERMSIG(status))
                             : fmt::format("ended with status {}", WEXITSTATUS(status));
}

class Supervisor {
 public:
  Supervisor(const Session& session, const std::function<void(const Status&)>& show,
             const InstanceBody& body)
      : session_(session), team_(session.settings), show_(show), body_(body) {
    for (Member member = Team::first; member <= team_.size(); ++member) {
      instances_.emplace_back().assignment = {.member = member, .execs = share_of(member)};
    }
    instances_.front().due = Clock::now();
  }

  void run() {
    while (!std::ranges::all_of(instances_, &Instance::over)) {
      if (session_.should_stop()) stop();
      for (Instance& instance : instances_) {
        if (instance.due && *instance.due <= Clock::now()) start(instance);
      }
      wait_for_messages();
      for (Instance& instance : instances_) poll_instance(instance);
      stop_if_exhausted();
      if (Clock::now() >= next_screen_) show(false);
    }
    show(true);
    if (error_) std::rethrow_exception(error_);
  }

 private:
  [[nodiscard]] std::optional<std::uint64_t> share_of(Member member) const {
    const std::optional<std::uint64_t> execs = session_.settings.execs;
    if (!execs) return std::nullopt;
    return *execs / team_.size() + (member <= *execs % team_.size() ? 1 : 0);
  }

  void start(Instance& instance) try {
    instance.due.reset();
    std::pair<MessageSocket, MessageSocket> ends = MessageSocket::make_pair();
    std::fflush(nullptr);
    instance.process = ChildProcess::run({"cannot start another instance", SIGKILL}, [&] {
      for (Instance& other : instances_) other.socket = {};
      body_(instance.assignment, ends.second);
      std::fflush(nullptr);
      return EXIT_SUCCESS;
    });
    instance.socket = std::move(ends.first);
  } catch (const std::system_error& error) {
    fail(std::runtime_error(std::string(error.what()) + "; give a smaller -j"));
  }

  void start_the_others() {
    cpu_set_t cores{};
    const bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
    if (const auto count = static_cast<Member>(CPU_COUNT(&cores)); known && count < team_.size()) {
      session_.notice(fmt::format("warning: -j {} is more than the {} that this command may use",
                                  team_.size(), counted(count, "core")));
    }
    for (Instance& instance : instances_) {
      if (instance.over() && instance.assignment.execs != 0) instance.due = Clock::now();
    }
  }

  void wait_for_messages() {
    std::vector<pollfd> sockets;
    for (Instance& instance : instances_) {
      if (instance.process) sockets.push_back({instance.socket.fd(), POLLIN, 0});
    }
    poll(sockets.data(), sockets.size(), tick_ms);
  }

  void poll_instance(Instance& instance) {
    if (!instance.process) return;
    // The process is checked before the socket is read, so that no last message is missed.
    const bool has_ended = instance.process->has_ended();
    if (kill_at_ && Clock::now() > *kill_at_) instance.process->signal(SIGKILL);
    while (std::optional<InstanceMessage> message = instance.socket.receive()) {
      if (message->kind == Kind::notice) {
        forward_notice(instance, message->text);
      } else if (message->kind == Kind::status) {
        take_report(instance, std::move(*message));
      } else {
        instance.ending = std::move(message);
      }
    }
    if (has_ended) handle_exit(instance, fate_of(*instance.process));
  }

  void take_report(Instance& instance, InstanceMessage report) {
    if (&instance == &instances_.front() && !instance.report && !kill_at_) start_the_others();
    instance.report = std::move(report);
    if (!instance.fuzzing_since) instance.fuzzing_since = Clock::now();
  }

  void forward_notice(const Instance& instance, const std::string& line) {
    // While they start, all instances say the same about the flags and the target.
    if (!instance.fuzzing_since && !said_at_start_.insert(line).second) return;
    const Member member = instance.assignment.member;
    const bool source_is_clear =
        !instances_.front().report ||
        line.find(printable(team_.folder(member).native())) != std::string::npos;
    session_.notice(source_is_clear ? line : fmt::format("{}: {}", team_.name(member), line));
  }

  void handle_exit(Instance& instance, const std::string& fate) {
    const std::optional<InstanceMessage> ending = std::exchange(instance.ending, std::nullopt);
    const auto since = std::exchange(instance.fuzzing_since, std::nullopt);
    const bool early = !since || Clock::now() - *since < early_death_limit;
    instance.process.reset();
    instance.socket = {};
    if (instance.report) {
      const std::uint64_t execs = std::exchange(instance.report->session_execs, 0);
      instance.earlier_execs += execs;
      if (auto& left = instance.assignment.execs) *left -= std::min(*left, execs);
    }
    if (session_.should_stop()) stop();  // Ctrl-C reaches the instances at the same time.

    const Kind kind = ending ? ending->kind : Kind::interrupted;
    const std::string error = ending ? ending->text : "";
    if (kind == Kind::finished) return;
    if (kind == Kind::found_crash) return stop();
    if (kind == Kind::usage_error && instance.assignment.restarts == 0)
      return fail(UsageError(error));
    // An early error would come again after a restart.
    if (kind == Kind::disk_full || (kind != Kind::interrupted && (early || kill_at_))) {
      return fail(std::runtime_error(error));
    }
    if (kill_at_) return;
    instance.early_deaths = early ? instance.early_deaths + 1 : 0;
    restart(instance, !ending ? fate : error.empty() ? "was stopped" : "failed: " + error);
  }

  void restart(Instance& instance, const std::string& cause) {
    const std::string name = team_.name(instance.assignment.member);
    if (instance.early_deaths == max_early_deaths) {
      return fail(std::runtime_error(fmt::format(
          "the instance {} {}, and has ended as soon as it started {} times in a row; the results "
          "so far are kept; if memory is short, give a smaller -j",
          name, cause, max_early_deaths)));
    }
    session_.notice(fmt::format("the instance {} {}, and is started again", name, cause));
    ++instance.assignment.restarts;
    instance.assignment.has_begun = instance.report.has_value();
    instance.due = Clock::now() + first_delay * (1U << instance.early_deaths);
  }

  void stop_if_exhausted() {
    const auto has_work = [](const Instance& instance) {
      return !instance.over() && !(instance.fuzzing_since && instance.report->exhausted);
    };
    if (kill_at_ || std::ranges::any_of(instances_, has_work)) return;
    if (!std::ranges::all_of(instances_, &Instance::over)) {
      session_.notice("the enabled stages have nothing left to try");
    }
    stop();
  }

  void stop() {
    if (kill_at_) return;
    kill_at_ = Clock::now() + time_to_stop;
    for (Instance& instance : instances_) {
      instance.due.reset();
      if (!instance.process) continue;
      instance.process->signal(SIGTERM);
      instance.process->signal(SIGCONT);
    }
  }

  void fail(const auto& error) {
    if (!error_) error_ = std::make_exception_ptr(error);
    stop();
  }

  void show(bool final) {
    if (!instances_.front().report) return;
    next_screen_ = Clock::now() + between_screens;
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    Status whole;
    whole.final = final;
    for (const Instance& instance : instances_) {
      Status part = instance.report ? instance.report->status : Status{};
      if (!instance.fuzzing_since) {
        part.execs_per_second =
            final ? static_cast<double>(instance.earlier_execs) / elapsed.count() : 0;
      }
      if (instance.report) combine(whole, part);
      whole.instances.push_back({.name = team_.name(instance.assignment.member),
                                 .fuzzing = instance.fuzzing_since.has_value(),
                                 .restarts = instance.assignment.restarts,
                                 .seconds = part.totals.seconds,
                                 .execs = part.totals.execs,
                                 .execs_per_second = part.execs_per_second,
                                 .entries = part.entries,
                                 .edges = part.edges,
                                 .crashes = part.distinct_crashes()});
    }
    show_(whole);
  }

  const Session& session_;
  Team team_;
  const std::function<void(const Status&)>& show_;
  const InstanceBody& body_;
  std::deque<Instance> instances_;
  std::set<std::string> said_at_start_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_screen_;
  std::optional<Clock::time_point> kill_at_;  // Set once the campaign is stopping.
  std::exception_ptr error_;
};

}  // namespace

void supervise(const Session& session, const std::function<void(const Status&)>& show,
               const InstanceBody& body) {
  Supervisor(session, show, body).run();
}

}  // namespace braid::framework
