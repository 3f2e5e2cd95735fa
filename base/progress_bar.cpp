#include <braid/base/progress_bar.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid {
namespace {

using namespace std::chrono_literals;

constexpr auto between_bars = 100ms;
constexpr auto between_lines = 5s;
constexpr std::size_t bar_width = 24;

}  // namespace

bool on_terminal() {
  const char* term = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (term == nullptr || std::string_view(term) != "dumb");
}

void ProgressBar::set(std::uint64_t done, const std::string& remark) {
  done_ = std::min(done, total_);
  const Clock::time_point now = Clock::now();
  if (now - shown_at_ < between_bars || (!on_terminal() && now - shown_at_ < between_lines)) return;
  shown_at_ = now;

  const double share = static_cast<double>(done_) / static_cast<double>(std::max(total_, 1UL));
  std::string text = fmt::format("{} of {}", with_commas(done_), with_commas(total_));
  if (done_ > 0) {
    const double seconds = std::chrono::duration<double>(now - start_).count();
    text += fmt::format(", {} left", clock_time(seconds / share - seconds));
  }
  if (!remark.empty()) text += ", " + printable(remark);

  on_screen_ = on_terminal();
  const std::string bar(static_cast<std::size_t>(share * bar_width), '#');
  // A line that wraps could not be erased, so wrapping is off while it is drawn.
  const std::string line =
      on_screen_ ? fmt::format("\r\x1b[?7l{} [{:<{}}] {}\x1b[K\x1b[?7h", job_, bar, bar_width, text)
                 : fmt::format("{}: {}\n", job_, text);
  std::fputs(line.c_str(), stderr);
}

void ProgressBar::erase() {
  if (std::exchange(on_screen_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace braid
