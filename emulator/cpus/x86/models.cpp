// x86-64 and i386: the calling conventions, the scalar helpers, and what the helpers without models
// write.
#include <braid/emulator/cpus/x86/models.hpp>

namespace braid::runtime::tracer {
namespace x86 {
namespace {

// A general register by its 16-bit name: "ax" gives rax or eax.
Register general(std::string_view name) {
  return Register(std::string(bridge_word_size == 8 ? "r" : "e").append(name));
}

// "divb_AL" divides AX, and the wider ones DX:AX.
HelperModel division(std::string_view name) {
  const bool is_signed = name.starts_with('i');
  const unsigned width = 8U << std::string_view("bwlq").find(name[name.find('_') - 1]);
  const auto apply = [=, rax = general("ax"), rdx = general("dx")](HelperCall& call) {
    const Term a = call.get(rax);
    const Term d = call.get(rdx);
    const Term high = width == 8 ? bits(a, 8, 8) : bits(d, 0, width);
    const Term low = bits(a, 0, width);
    const Term divisor = call.operand(0, width);
    // The least number has no positive counterpart, so dividing it by -1 faults too.
    const Term by_zero = eq(divisor, 0);
    call.may_trap(is_signed ? by_zero | (eq(divisor, ones(width)) & eq(low, 1ULL << (width - 1)))
                            : by_zero);
    const Term quotient = divide(is_signed ? Op::sdiv : Op::udiv, high, low, divisor);
    const Term remainder = divide(is_signed ? Op::srem : Op::urem, high, low, divisor);
    const auto into = [&](Term old, Term part) {
      return width < 32 ? deposit(old, part, 0, width) : zero_extend(part, 64);
    };
    if (width == 8) return call.set(rax, deposit(into(a, quotient), remainder, 8, 8));
    call.set(rax, into(a, quotient));
    call.set(rdx, into(d, remainder));
  };
  return {apply, 0, true};
}

// PDEP and PEXT. A symbolic mask is fixed, as an address would be.
HelperModel scatter_or_gather(bool scatter) {
  return {[=](HelperCall& call) {
    const Term source = call.operand(0, 64);
    Term result = source.literal(0);
    unsigned packed = 0;
    for (std::uint64_t mask = call.address(1); mask != 0;) {
      const auto spread = static_cast<unsigned>(std::countr_zero(mask));
      const auto length = static_cast<unsigned>(std::countr_one(mask >> spread));
      result = deposit(result, bits(source, scatter ? packed : spread, length),
                       scatter ? spread : packed, length);
      packed += length;
      mask &= ~(ones(length) << spread);
    }
    call.give(result);
  }};
}

void crc32(HelperCall& call) {
  call.give(next_crc(call.operand(0, 32), call.operand(1, call.immediate(2)), castagnoli));
}

// PUSHF. Its result includes flags that are not modelled, so it is concretised.
HelperModel read_flags() {
  const auto apply = [lazy = registers({"cc_dst", "cc_src", "cc_src2"})](HelperCall& call) {
    if (std::ranges::any_of(lazy, [&](Register each) { return call.get(each).symbolic(); })) {
      call.count_as_concretised();
    }
  };
  return {apply, 0, true};
}

// What a helper without a model writes, besides its result and its first vector.
struct Writes {
  std::vector<Register> registers{};
  unsigned address_operand = 0;
  unsigned memory = 0;  // Bytes at that address.
  bool all_vectors = false;
  bool reads_only = false;  // It does not even write its first vector.
};

Writes writes_of(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  // The sizes that FSTENV, FSAVE, FXSAVE and XSAVE (with the AVX registers) write.
  constexpr unsigned environment = 28;
  constexpr unsigned x87_state = 108;
  constexpr unsigned sse_state = 512;
  constexpr unsigned avx_state = 832;

  if (has("comi") || has("vtest")) return {.registers = registers({"cc_src"}), .reads_only = true};
  if (has("stri")) return {.registers = {Register("cc_src"), general("cx")}, .reads_only = true};
  if (has("strm")) return {.registers = registers({"cc_src"}), .all_vectors = true};
  if (has("2si") || has("2sq")) return {.reads_only = true};
  if (has("eflags") || has("iret")) return {.registers = registers({"cc_src"})};
  if (name == "cpuid")
    return {.registers = {general("ax"), general("bx"), general("cx"), general("dx")}};
  if (name == "rdtsc") return {.registers = {general("ax"), general("dx")}};
  if (name == "fstt_ST0" || name == "fbst_ST0") return {.memory = 10};
  if (name == "fstenv") return {.memory = environment};
  if (name == "fsave") return {.memory = x87_state};
  if (name == "fxsave") return {.memory = sse_state};
  if (name.starts_with("xsave")) return {.memory = avx_state};
  if (has("xrstor") || has("gather")) return {.all_vectors = true};
  if (name == "maskmov" || name.ends_with("_st")) {
    return {.address_operand = 2, .memory = trace::vector_size, .reads_only = true};
  }
  return {};
}

HelperModel concretising(std::string_view name, unsigned vector_size) {
  const Writes writes = writes_of(name);
  const auto apply = [writes](HelperCall& call) {
    if (call.has_symbolic_operand()) call.count_as_concretised();
    if (!writes.reads_only) call.overwrite_first_vector();
    for (const Register each : writes.registers) call.overwrite(each);
    if (writes.memory > 0) call.overwrite(call.address(writes.address_operand), writes.memory);
    if (writes.all_vectors) {
      call.overwrite(bridge_guest_address(bridge_cpu_state() + bridge_vector_state_offset()),
                     bridge_vector_state_size());
    }
  };
  return {apply, vector_size, !writes.registers.empty() || writes.memory > 0 || writes.all_vectors};
}

}  // namespace

HelperModel each_lane(
    unsigned size, unsigned sources, unsigned source_width, unsigned result_width,
    std::function<Term(const Lanes& a, const Lanes& b, unsigned position, VectorCall& call)> lane) {
  const auto compute = [=, lane = std::move(lane)](VectorCall& call) {
    const Lanes a = call.read(1, source_width);
    const Lanes b = sources == 2 ? call.read(2, source_width) : a;
    Lanes result;
    for (unsigned position = 0; position < 8 * size / result_width; ++position) {
      result.push_back(lane(a, b, position, call));
    }
    return result;
  };
  return {.apply{}, .vector_size = size, .lanes = compute};
}

}  // namespace x86

CallingConvention calling_convention() {
  if (bridge_word_size == 4) {
    return {.arguments = {},
            .result = Register("eax"),
            .scratch = registers({"eax", "ecx", "edx", "cc_dst", "cc_src", "cc_src2"}),
            .syscall_arguments = registers({"ebx", "ecx", "edx", "esi"}),
            .syscall_scratch = registers({"eax"})};
  }
  return {.arguments = registers({"rdi", "rsi", "rdx"}),
          .result = Register("rax"),
          .scratch = registers({"rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
                                "cc_dst", "cc_src", "cc_src2"}),
          .syscall_arguments = registers({"rdi", "rsi", "rdx", "r10"}),
          .syscall_scratch = registers({"rax", "rcx", "r11"})};
}

HelperModel model_of_cpu_helper(std::string_view name) {
  using namespace x86;
  if (const auto flags = flags_model(name)) return *flags;
  if (name.ends_with("_AL") || name.ends_with("_AX") || name.ends_with("_EAX")) {
    return division(name);
  }
  if (name == "pdep" || name == "pext") return scatter_or_gather(name == "pdep");
  if (name == "crc32") return {crc32};
  if (name == "read_eflags") return read_flags();

  // Scalar floating point has no suffix.
  const unsigned size = name.ends_with("_mmx") ? 8 : name.ends_with("_ymm") ? 32 : 16;
  if (size == 16 && !name.ends_with("_xmm")) return concretising(name, size);
  name.remove_suffix(4);
  if (const auto shuffle = shuffle_model(name, size)) return *shuffle;
  if (const auto arithmetic = vector_arithmetic_model(name, size)) return *arithmetic;
  return concretising(name, size);
}

}  // namespace braid::runtime::tracer
