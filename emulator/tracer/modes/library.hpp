// The library functions that change the analysis mode (section 3.3 of the Fuzzolic paper), and
// their models. Mode A is not instrumented, mode B tracks data, and mode C also makes queries.
#pragma once

#include <braid/emulator/tracer/recorder.hpp>

namespace braid::runtime::tracer {

// A call that is about to be made.
struct LibraryCall {
  Recorder& recorder;
  Site site;
  std::array<Term, 3> arguments;

  // The value of a pointer or a size. If it is symbolic, a constraint fixes it to that value.
  [[nodiscard]] std::uint64_t fixed(Term term) const {
    recorder.query(trace::QueryKind::address, term, site);
    return term.value;
  }
};

// What a model says that its function will return.
struct Prediction {
  Term value{};  // For a comparison: whether the operands are equal.
  // For a comparison: whether the first operand is less. The result's magnitude is not modelled.
  std::optional<Term> less{};

  // Returns the term for the whole result register, given the value that the function returned.
  [[nodiscard]] Term result(Term real) const;
};

struct Function {
  enum class Kind : std::uint8_t {
    modelled,   // Mode A, with a model for its effects.
    output,     // Mode A with no model: it changes nothing that the program reads.
    quiet,      // Mode B.
    allocator,  // Mode B with concrete arguments, or every later pointer would be symbolic.
  };

  Kind kind = Kind::quiet;
  Prediction (*model)(const LibraryCall&) = nullptr;
  unsigned sizes = 0;  // For an allocator: a bit for each argument that is a size.
};

// Nothing for a function that is traced like any other code.
[[nodiscard]] std::optional<Function> library_function(std::string_view name);

}  // namespace braid::runtime::tracer
