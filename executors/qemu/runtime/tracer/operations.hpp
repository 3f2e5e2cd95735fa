// The meaning of TCG's integer ops, on terms.
#pragma once

#include <braid/executors/qemu/runtime/bridge/tracer.h>
#include <braid/executors/qemu/runtime/tracer/recorder.hpp>

namespace braid::runtime::tracer {

// Of the operands that `cpu` holds. `result` is what the op has computed.
[[nodiscard]] Term compute(Recorder& recorder, const TraceCpu& cpu, TraceOp op,
                           std::uint64_t result);

// Of the first two, leaving out `op.negated`: the caller can do without a record for that.
[[nodiscard]] Term relation(Recorder& recorder, const TraceCpu& cpu, TraceOp op);

}  // namespace braid::runtime::tracer
