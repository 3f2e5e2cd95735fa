// A recipe says what a vector helper computes, as steps over the bytes of its sources. It is worked
// out once for each form of the helper, by running the helper's model on placeholders.
#pragma once

#include <vector>

#include <braid/emulator/tracer/helpers/cpu.hpp>

namespace braid::runtime::tracer {

// All that a vector model may depend on. Its sources are operands 1 to 3.
struct VectorForm {
  const HelperModel* model = nullptr;
  unsigned size = 0;  // The bytes in each source.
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

  // The origin of a result byte that is a constant.
  static constexpr std::uint8_t nowhere = trace::max_vector_sources * trace::vector_size;

  explicit Recipe(const VectorForm& form);

  trace::Recipe layout{};
  std::vector<trace::Node> steps;

  // For each source and byte of the result, a bit for each source byte that it depends on.
  std::array<ForEachByte<std::uint32_t>, trace::max_vector_sources> uses{};
  // For each source, one past the last byte that the result depends on.
  std::array<unsigned, trace::max_vector_sources> source_sizes{};

  // A shuffle only moves bytes. `origins` has each one's offset in the sources laid end to end.
  bool is_shuffle = true;
  ForEachByte<std::uint8_t> origins{};
};

}  // namespace braid::runtime::tracer
