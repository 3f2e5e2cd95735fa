// MIPS32: the calling convention o32, and the helpers that store part of a word. QEMU translates
// the other integer instructions to ordinary ops.
#include <braid/emulator/tracer/helpers/helper_call.hpp>

namespace braid::runtime::tracer {
namespace {

// swl stores a register from its top byte down, and swr from its bottom byte up, each as far as the
// end of the aligned word.
HelperModel partial_store(bool from_top) {
  const auto apply = [=](HelperCall& call) {
    const Term word = call.operand(0, 32);
    const Address start = call.address(1);
    const bool ascends = from_top == bridge_big_endian;
    const auto count = static_cast<unsigned>(ascends ? 4 - start % 4 : 1 + start % 4);
    for (unsigned byte = 0; byte < count; ++byte) {
      call.store(ascends ? start + byte : start - byte,
                 bits(word, 8 * (from_top ? 3 - byte : byte), 8));
    }
  };
  return {apply, 0, true};
}

}  // namespace

CallingConvention calling_convention() {
  return {.arguments = registers({"a0", "a1", "a2"}),
          .result = Register("v0"),
          .scratch = registers({"at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1",  "t2",
                                "t3", "t4", "t5", "t6", "t7", "t8", "t9", "ra", "HI0", "LO0"}),
          .syscall_arguments = registers({"a0", "a1", "a2", "a3"}),
          .syscall_scratch = registers({"v0", "a3"}),
          .pread_offset = bridge_big_endian ? 5U : 4U};
}

HelperModel model_of_cpu_helper(std::string_view name) {
  if (name == "swl" || name == "swr") return partial_store(name == "swl");
  return {[](HelperCall& call) { call.count_as_concretised(); }};
}

}  // namespace braid::runtime::tracer
