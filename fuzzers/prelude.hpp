// The parts that a fuzzer of your own is usually made of. The solvers take a while to compile, so
// the concolic stages and the whole hybrid are in default_stages.hpp instead.
#pragma once

#include <braid/executors/qemu/differential_executor.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/differs.hpp>
#include <braid/feedbacks/new_crash_group.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_features.hpp>
#include <braid/feedbacks/new_keyword.hpp>
#include <braid/feedbacks/new_path.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/schedulers/afl_fast_scheduler.hpp>
#include <braid/framework/schedulers/once_each_scheduler.hpp>
#include <braid/framework/schedulers/power_scheduler.hpp>
#include <braid/framework/schedulers/priority_scheduler.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>
#include <braid/fuzzers/afl_dialect.hpp>
#include <braid/fuzzers/default_services.hpp>
#include <braid/observers/probes.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/custom_mutator.hpp>
#include <braid/stages/generate.hpp>
#include <braid/stages/grammar.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/input_to_state.hpp>
#include <braid/stages/sync.hpp>
#include <braid/stages/trim.hpp>
