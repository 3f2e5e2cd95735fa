// Vector operations on symbolic data. Few of their lanes ever reach a query, so none gets an
// expression here: a shuffle moves its bytes' cells, and any other operation is one record.
#pragma once

#include <unordered_map>

#include <braid/emulator/tracer/helpers/helper_call.hpp>
#include <braid/emulator/tracer/helpers/recipe.hpp>

namespace braid::runtime::tracer {

// The operands of a vector helper: a destination, its sources, and perhaps an immediate.
struct VectorOperands {
  void take(ShadowMemory& memory, const TraceCpu& cpu, const Helper& helper);

  [[nodiscard]] bool any_symbolic() const { return (symbolic[0] | symbolic[1] | symbolic[2]) != 0; }

  Address destination = 0;
  unsigned source_count = 0;
  std::uint32_t immediate = 0;
  unsigned size = 0;     // The bytes that the helper computes.
  unsigned written = 0;  // `size`, plus the bytes that it clears.
  // The sources' cells. The extra last row is concrete, and stands for Recipe::nowhere.
  std::array<trace::VectorCells, trace::max_vector_sources + 1> cells;
  std::array<std::uint32_t, trace::max_vector_sources> symbolic{};  // A bit for each byte.
};

class Vectors {
 public:
  Vectors(trace::Pools& shared, Recorder& recorder) : shared_(shared), recorder_(recorder) {}

  void start_run(bool records_shuffles);

  // Reads a helper's operands. The result is valid until the next call.
  [[nodiscard]] const VectorOperands& operands_of(const TraceCpu& cpu, const Helper& helper) {
    operands_.take(recorder_.memory(), cpu, helper);
    return operands_;
  }

  // `apply` runs before the helper and `finish` after it. A vector helper cannot fault.
  void apply(TraceCpu& cpu, const Helper& helper, const VectorOperands& operands);
  void finish(const TraceCpu& cpu);

  void write(const VectorOperands& operands, const trace::VectorCells& result);

 private:
  struct Known {
    explicit Known(const VectorForm& form) : recipe(form) {}

    Recipe recipe;
    std::uint64_t run = 0;     // The last run that put the recipe in the shared pool.
    std::uint32_t number = 0;  // Its position in that pool.
  };

  // A slot of a small cache of recipes, for forms without a control operand.
  struct Recent {
    const HelperModel* model = nullptr;
    std::uint32_t immediate = 0;
    Known* known = nullptr;
  };

  struct Hash {
    std::size_t operator()(const VectorForm& form) const;
  };

  [[nodiscard]] Known& look_up(const TraceCpu& cpu, const Helper& helper,
                               const VectorOperands& operands);
  [[nodiscard]] Known& look_up(const VectorForm& form);
  [[nodiscard]] std::optional<std::uint32_t> publish(Known& known);

  trace::Pools& shared_;
  Recorder& recorder_;
  std::unordered_map<VectorForm, Known, Hash> known_;  // Kept from run to run.
  std::array<Recent, 256> recent_;
  VectorOperands operands_;
  bool records_shuffles_ = false;
  std::uint64_t run_ = 0;
  std::uint32_t recipes_ = 0;
  std::uint32_t steps_ = 0;
};

}  // namespace braid::runtime::tracer
