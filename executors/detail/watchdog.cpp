#include <braid/executors/detail/watchdog.hpp>

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include <braid/framework/files.hpp>
#include <braid/framework/text.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

// Well above any run that is too short to be charged for its time.
constexpr std::chrono::milliseconds least_patience = 50ms;
constexpr std::chrono::milliseconds shortest_charged = 2 * Watchdog::period;

struct Usage {
  bool blocked = false;
  pid_t parent = 0;
  std::chrono::milliseconds cpu_time{};
  std::uint64_t resident = 0;
};

// Nothing, if the process has gone.
Usage usage_of(pid_t process) {
  // Counting from the first field after the name.
  constexpr std::size_t parent = 1;
  constexpr std::size_t user_time = 11;
  constexpr std::size_t system_time = 12;
  constexpr std::size_t resident_pages = 21;

  const UniqueFd file(open(fmt::format("/proc/{}/stat", process).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 1024> buffer{};
  if (read(file.get(), buffer.data(), buffer.size() - 1) <= 0) return {};
  const std::string_view line = buffer.data();
  const std::vector<std::string> fields = split(line.substr(line.rfind(')') + 1), " ");
  if (fields.size() <= resident_pages) return {};
  const auto number = [&](std::size_t index) {
    long value = 0;
    std::from_chars(fields[index].data(), fields[index].data() + fields[index].size(), value);
    return value;
  };
  return {fields.front() != "R", static_cast<pid_t>(number(parent)),
          1000ms * (number(user_time) + number(system_time)) / sysconf(_SC_CLK_TCK),
          static_cast<std::uint64_t>(number(resident_pages) * getpagesize())};
}

}  // namespace

RunLimits RunLimits::within(Work limit) const {
  const std::chrono::milliseconds equivalent(limit / work_per_millisecond);
  return {std::min(time, std::max(equivalent, least_patience)), memory};
}

Execution RunLimits::timeout(Work limit) const {
  return {Outcome::timeout, 0,
          std::min(limit, static_cast<Work>(time.count()) * work_per_millisecond)};
}

Excess Watchdog::look_at(pid_t process) {
  const Usage usage = usage_of(process);
  const Clock::time_point now = Clock::now();
  if (last_look_ != Clock::time_point{}) {
    // A long gap means that the watcher itself was held up, or suspended.
    const Clock::duration gap = std::min<Clock::duration>(now - last_look_, 2 * period);
    elapsed_ += std::max(usage.cpu_time - last_cpu_time_, usage.blocked ? gap : 0ms);
  }
  last_look_ = now;
  last_cpu_time_ = usage.cpu_time;

  if (limits_.memory != 0 && usage.resident > limits_.memory &&
      usage.resident > limits_.memory + usage_of(parent_).resident) {
    return Excess::memory;
  }
  return elapsed_ >= limits_.time ? Excess::time : Excess::none;
}

Work Watchdog::work() const {
  if (elapsed_ < shortest_charged) return 0;
  return std::bit_ceil(static_cast<Work>((elapsed_ + period) / 1ms)) * work_per_millisecond;
}

pid_t parent_of(pid_t process) { return usage_of(process).parent; }

void kill_with_descendants(pid_t process) {
  // Listed first, since a process that dies hands its children to another.
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t each = std::atoi(entry.path().filename().c_str());
    if (each > 0) children.emplace(parent_of(each), each);
  }
  for (std::vector doomed{process}; !doomed.empty();) {
    const pid_t next = doomed.back();
    doomed.pop_back();
    kill(next, SIGKILL);
    while (const auto child = children.extract(next)) doomed.push_back(child.mapped());
  }
}

}  // namespace braid::detail
