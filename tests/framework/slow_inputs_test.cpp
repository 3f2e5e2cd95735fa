#include <braid/framework/loop/slow_inputs.hpp>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

using SlowInputs = framework::loop::SlowInputs<Bytes>;

constexpr Work millisecond = work_per_millisecond;

TEST_CASE("one slow entry raises the limit on work only for its own mutants") {
  SlowInputs slow;
  slow.allow_for_seed(millisecond);
  slow.allow_for_entry(400 * millisecond);
  slow.count_entry(400 * millisecond);
  CHECK(slow.limit_near(millisecond) == 5 * millisecond);
  CHECK(slow.limit_near(400 * millisecond) == 500 * millisecond);

  for (int count = 0; count < 100; ++count) slow.count_entry(400 * millisecond);
  CHECK(slow.limit_near(millisecond) == 500 * millisecond);

  slow.never_cut_short();
  CHECK(slow.limit_near(millisecond) == unlimited_work);
}

TEST_CASE("slow inputs are admitted fastest first, after a dry spell that grows with their work") {
  SlowInputs slow;
  for (const Work work : {1000 * millisecond, 10 * millisecond}) slow.postpone({{}, {}, {}, work});

  slow.count_run(3000 * millisecond);
  slow.count_retry(3000 * millisecond);
  CHECK_FALSE(slow.take_due());  // Retries say nothing of what cheap runs would find.

  slow.count_run(3000 * millisecond);
  CHECK(slow.take_due().value().work == 10 * millisecond);
  slow.count_run(60'000 * millisecond);
  CHECK_FALSE(slow.take_due());
  slow.count_run(5000 * millisecond);
  CHECK(slow.take_due().value().work == 1000 * millisecond);
}

}  // namespace
}  // namespace braid::test
