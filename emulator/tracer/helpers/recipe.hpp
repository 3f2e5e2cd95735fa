// What a vector helper computes, worked out once by running its model on placeholders.
#pragma once

#include <vector>

#include <braid/emulator/tracer/helpers/cpu.hpp>

namespace braid::runtime::tracer {

// All that a vector model may depend on. Its sources are operands 1 to 3.
struct VectorForm {
  const HelperModel* model = nullptr;
  unsigned size = 0;  // Of each source.
  std::uint32_t immediate = 0;
  bool knows_control = false;
  trace::VectorBytes control{};

  bool operator==(const VectorForm&) const = default;
};

// A helper's operands, as its model sees them.
class VectorCall {
 public:
  VectorCall(TermPool& steps, const VectorForm& form) : steps_(steps), form_(form) {}

  [[nodiscard]] Term lane(unsigned operand, unsigned width, unsigned position) const;
  [[nodiscard]] Lanes read(unsigned operand, unsigned lane_width) const;
  [[nodiscard]] std::uint32_t immediate() const { return form_.immediate; }

 private:
  TermPool& steps_;
  const VectorForm& form_;
};

struct Recipe {
  template <class T>
  using ForEachByte = std::array<T, trace::vector_size>;

  // In `origins`, for a byte that is a constant.
  static constexpr std::uint8_t nowhere = trace::max_vector_sources * trace::vector_size;

  explicit Recipe(const VectorForm& form);

  trace::Recipe layout{};
  std::vector<trace::Node> steps;

  // For each source: a bit for each of its bytes that a byte of the result depends on...
  std::array<ForEachByte<std::uint32_t>, trace::max_vector_sources> uses{};
  // ...and where the last of all these bytes ends.
  std::array<unsigned, trace::max_vector_sources> source_sizes{};

  // If it only moves bytes: where each comes from, in the sources laid end to end.
  bool is_shuffle = true;
  ForEachByte<std::uint8_t> origins{};
};

}  // namespace braid::runtime::tracer
