// Turns a load from a small table of concrete values, at a symbolic index, into an expression.
// Fuzzolic fixes every such address, so it cannot see through isdigit, base64 or a CRC's table.
#pragma once

#include <braid/emulator/tracer/recorder.hpp>

namespace braid::runtime::tracer {

// Returns a value that a symbolic term cannot exceed on any input.
[[nodiscard]] std::uint64_t upper_bound(Term term);

class Tables {
 public:
  Tables(trace::Pools& shared, Recorder& recorder) : shared_(shared), recorder_(recorder) {}

  void start_run();
  void forget_addresses() { known_.clear(); }

  // The `length` bits at `address`, which hold `value`. Nothing unless the address's expression
  // alone confines it to a few places, all of them readable and concrete.
  [[nodiscard]] std::optional<Term> load(Term address, unsigned length, std::uint64_t value);

 private:
  struct Shape {
    Address address = 0;
    std::uint32_t entries = 0;
    std::uint32_t stride_log2 = 0;
    unsigned length = 0;

    [[nodiscard]] std::uint64_t size() const {
      return (std::uint64_t{entries - 1} << stride_log2) + length / 8;
    }
    bool operator==(const Shape&) const = default;
  };

  struct Known {
    Shape shape;
    std::uint32_t number = 0;
    Bytes contents;  // Empty if they cannot change.
  };

  [[nodiscard]] std::optional<std::uint32_t> number_of(const Shape& shape);

  trace::Pools& shared_;
  Recorder& recorder_;
  std::uint32_t count_ = 0;
  std::unordered_map<Address, Known> known_;
};

}  // namespace braid::runtime::tracer
