// The schedulers of `braid fuzz`: its own, and AFLFast's, which -p or --scheduler chooses.
#pragma once

#include <braid/framework/schedulers/afl_fast_scheduler.hpp>
#include <braid/framework/schedulers/power_scheduler.hpp>
#include <braid/framework/schedulers/schedulers.hpp>

namespace braid {

[[nodiscard]] inline auto default_schedulers() {
  using enum PowerSchedule;
  return Schedulers{PowerScheduler{},           AflFastScheduler<fast>{},
                    AflFastScheduler<coe>{},    AflFastScheduler<lin>{},
                    AflFastScheduler<quad>{},   AflFastScheduler<explore>{},
                    AflFastScheduler<exploit>{}};
}

}  // namespace braid
