// What the tracer must know of the guest's CPU. Each CPU has files that define these functions.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <boost/container/static_vector.hpp>

#include <braid/emulator/guest.hpp>
#include <braid/emulator/tracer/term.hpp>

namespace braid::runtime::tracer {

// A guest register, which TCG calls a global.
struct Register {
  // Throws unless there is one of that name.
  explicit Register(std::string_view name);

  // The register's value in the calling thread.
  [[nodiscard]] std::uint64_t value() const;

  unsigned number = 0;
  unsigned width = 0;
  std::size_t offset = 0;
};

[[nodiscard]] inline std::vector<Register> registers(
    std::initializer_list<std::string_view> names) {
  return {names.begin(), names.end()};
}

struct CallingConvention {
  std::vector<Register> arguments;  // None if they are on the stack, above the return address.
  Register result;
  std::vector<Register> scratch;  // A function may leave anything in these, and in the vectors.
  std::vector<Register> syscall_arguments;
  std::vector<Register> syscall_scratch;
  unsigned pread_offset = 3;  // The argument with pread's offset, or with its lower half.
};

[[nodiscard]] CallingConvention calling_convention();

class HelperCall;
class VectorCall;

// A vector's elements, lowest first.
using Lanes = boost::container::static_vector<Term, trace::vector_size>;

// How one of QEMU's helpers changes the symbolic state.
struct HelperModel {
  std::function<void(HelperCall&)> apply;
  // The bytes used at each pointer. If they and all operands are concrete, `apply` is skipped.
  unsigned vector_size = 0;
  // The helper also uses registers or memory, so `apply` is never skipped.
  bool uses_state = false;

  // Set instead of `apply` for a helper that only computes its first vector from the others.
  std::function<Lanes(VectorCall&)> lanes{};
  // The operand that says how a shuffle moves lanes, or 0. It is usually concrete.
  unsigned control = 0;
  // Its immediate is a gvec descriptor, which gives its sizes.
  bool has_descriptor = false;
  // The helper only copies its source, so it is followed even in a block that has backed off.
  bool is_move = false;
};

// The model of a CPU-specific helper. One without an exact model concretises what it writes.
[[nodiscard]] HelperModel model_of_cpu_helper(std::string_view name);

}  // namespace braid::runtime::tracer
