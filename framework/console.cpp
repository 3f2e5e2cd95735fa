#include <braid/framework/console.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include <fmt/core.h>

#include <braid/base/progress_bar.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

constexpr double seconds_between_lines = 10;

// A closed pipe must not end a campaign with an exception.
void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::string ago(std::int64_t moment) {
  if (moment == 0) return "none yet";
  return clock_time(static_cast<double>(std::max<std::int64_t>(std::time(nullptr) - moment, 0))) +
         " ago";
}

std::string speed(double execs_per_second) {
  return with_commas(static_cast<std::uint64_t>(execs_per_second)) + "/s";
}

std::string in_files(const Status& status) {
  if (status.distinct_crashes() == status.crashes) return {};
  return fmt::format(" (in {})", counted(status.crashes, "file"));
}

void add_instances(const Status& status, std::vector<std::string>& lines) {
  if (status.instances.empty()) return;
  constexpr auto row = "  {:<16}{:>15}{:>11}{:>9}{:>9}{:>8}{:>10}";
  lines.emplace_back();
  lines.push_back(fmt::format(row, "instance", "executions", "speed", "edges", "corpus", "crashes",
                              "restarts"));
  for (const InstanceStatus& each : status.instances) {
    const bool at_rest = !each.fuzzing && !status.final;
    lines.push_back(fmt::format(row, each.name, with_commas(each.execs),
                                at_rest ? "-" : speed(each.execs_per_second),
                                with_commas(each.edges), with_commas(each.entries),
                                with_commas(each.crashes), with_commas(each.restarts)));
  }
}

void add_stages(const Status& status, std::vector<std::string>& lines) {
  double seconds = status.instances.empty() ? status.totals.seconds : 0;
  for (const InstanceStatus& each : status.instances) seconds += each.seconds;
  constexpr auto row = "  {:<22}{:>14}{:>8}{:>10}";
  lines.emplace_back();
  lines.push_back(fmt::format(row, "stage", "executions", "time", "finds"));
  for (const auto& [name, effort] : status.stages) {
    const double share = 100 * effort.seconds / std::max(seconds, 1e-3);
    lines.push_back(fmt::format(row, name, with_commas(effort.execs), fmt::format("{:.0f}%", share),
                                with_commas(effort.finds)));
  }
}

}  // namespace

std::vector<std::string> status_screen(const Status& status) {
  std::vector<std::string> lines = {fmt::format("{}: {}", status.fuzzer, status.command), ""};
  const auto row = [&](std::string_view left, const std::string& left_value, std::string_view right,
                       const std::string& right_value) {
    lines.push_back(fmt::format("  {:<11}{:<26}{:<12}{}", left, left_value, right, right_value));
  };
  const Totals& totals = status.totals;
  row("time", clock_time(totals.seconds), "last find", ago(totals.last_find));
  row("executions", with_commas(totals.execs), "speed", speed(status.execs_per_second));
  row("edges", with_commas(status.edges), "stability", fmt::format("{:.1f}%", status.stability()));
  row("corpus", with_commas(status.entries), "pending",
      fmt::format("{} ({} favoured)", with_commas(status.pending),
                  with_commas(status.pending_favoured)));
  row("crashes", with_commas(status.distinct_crashes()) + in_files(status), "last crash",
      ago(totals.last_crash));
  row("hangs", with_commas(status.hangs), "flaky", with_commas(status.flaky));
  if (status.out_of_memory > 0) {
    lines.push_back(
        fmt::format("  {:<11}{} in oom/", "memory", counted(status.out_of_memory, "input")));
  }
  for (const auto& [label, value] : status.facts) {
    lines.push_back(fmt::format("  {:<11}{}", label, value));
  }
  add_instances(status, lines);
  add_stages(status, lines);
  return lines;
}

std::string status_line(const Status& status) {
  std::string line = fmt::format(
      "[{}] {} ({}), {}, {}, {}, {}, stability {:.1f}%", clock_time(status.totals.seconds),
      counted(status.totals.execs, "execution"), speed(status.execs_per_second),
      counted(status.edges, "edge"), counted(status.entries, "entry"),
      counted(status.distinct_crashes(), "crash") + in_files(status), counted(status.hangs, "hang"),
      status.stability());
  if (status.out_of_memory > 0) line += fmt::format("; {} out of memory", status.out_of_memory);
  if (status.flaky > 0) line += fmt::format("; {} flaky", status.flaky);
  if (!status.instances.empty()) line += "; " + counted(status.instances.size(), "instance");
  for (const auto& [label, value] : status.facts) line += fmt::format("; {} {}", label, value);
  return line;
}

void Console::update(const Status& status) {
  if (!on_terminal()) {
    const double now = status.totals.seconds;
    if (!last_line_at_) last_line_at_ = now;
    if (!status.final && now - *last_line_at_ < seconds_between_lines) return;
    last_line_at_ = now;
    show(status_line(status) + "\n");
    return;
  }

  // Lines that wrap or scroll away could not be erased, so wrapping is off while they are drawn.
  std::vector<std::string> lines = status_screen(status);
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row > 0 && !status.final) {
    lines.resize(std::min<std::size_t>(lines.size(), window.ws_row - 1U));
  }
  std::string screen = "\x1b[?7l";
  for (const std::string& line : lines) screen += line + "\n";
  erase_screen();
  show(screen + "\x1b[?7h");
  lines_on_screen_ = status.final ? 0 : lines.size();
}

void Console::notice(const std::string& line) {
  erase_screen();
  show(line + "\n");
}

void Console::erase_screen() {
  if (lines_on_screen_ > 0) show(fmt::format("\r\x1b[{}A\x1b[J", lines_on_screen_));
  lines_on_screen_ = 0;
}

}  // namespace braid
