#include <braid/emulator/snapshot/jobs.hpp>

#include <braid/emulator/instrument/edges.hpp>

namespace braid::runtime {

ByteView Jobs::input() const {
  return {channel_.inputs() + current().input_offset, current().input_size};
}

void Jobs::await_next() {
  while (!pending()) control_.submitted.wait(number());
}

void Jobs::start_clock() {
  control_.error_output.clear();
  const auto now = protocol::Clock::now();
  control_.started.store(now, std::memory_order_relaxed);
  control_.deadline.store(now + current().watch.stretch(time_limit()), std::memory_order_release);
}

void Jobs::expect_blocking() {
  const auto impatient = protocol::Clock::now() + current().patience;
  if (impatient < deadline()) control_.deadline = impatient;
}

void Jobs::finish() {
  protocol::Job& job = current();
  // Nobody reads the edges of a fresh job, so it gets no room for them.
  const std::uint32_t used =
      control_.fresh ? protocol::max_hits : std::min(control_.hits_used, protocol::max_hits);
  job.first_hit = used;
  job.hit_count = static_cast<std::uint32_t>(
      collect_hits(channel_.edge_table, std::span(channel_.hits).subspan(used)));
  control_.hits_used = used + job.hit_count;
  job.elapsed = protocol::Clock::now() - control_.started.load();
  control_.deadline.store({}, std::memory_order_release);
  if (++control_.completed == control_.submitted.load()) control_.completed.wake();
}

void Jobs::discard() {
  collect_hits(channel_.edge_table, {});
  if (!control_.fresh) channel_.comparisons.claimed = channel_.calls.claimed = 0;
  current().clear_result();
  control_.deadline.store({});
}

void Jobs::skip_cancelled() {
  if (!cancelled()) return;
  // The executor may submit again as soon as the two are equal, so this takes one step.
  control_.completed.store(control_.submitted.load());
  control_.completed.wake();
}

}  // namespace braid::runtime
