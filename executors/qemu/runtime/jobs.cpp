#include <braid/executors/qemu/runtime/jobs.hpp>

#include <braid/executors/qemu/runtime/edges.hpp>

namespace braid::runtime {

ByteView Jobs::input() const {
  return {channel_.inputs() + current().input_offset, current().input_size};
}

void Jobs::start_next() {
  while (control_.submitted.load() == number()) control_.submitted.wait(number());
  control_.error_size.store(0, std::memory_order_relaxed);
  const auto now = protocol::Clock::now();
  control_.started.store(now, std::memory_order_relaxed);
  control_.deadline.store(now + current().watch.stretch(config_.timeout),
                          std::memory_order_release);
}

void Jobs::expect_blocking() {
  const auto impatient = protocol::Clock::now() + current().patience;
  if (impatient < deadline()) control_.deadline = impatient;
}

void Jobs::finish() {
  protocol::Job& job = current();
  const std::uint32_t used = std::min(control_.hits_used, protocol::max_hits);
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
  channel_.comparisons.claimed = 0;
  channel_.calls.claimed = 0;
  current().clear_result();
  control_.deadline.store({});
}

}  // namespace braid::runtime
