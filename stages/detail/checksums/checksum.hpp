// A checksum is a site where the target compares a field of its input (the stored value) with a
// value computed from many other bytes. The algorithm does not matter, as the log holds its result.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/stages/detail/operands/patch.hpp>
#include <braid/stages/detail/operands/runner.hpp>

namespace braid::operands {

// One execution of a checksum's comparison. Both values are encoded as they would be in the input.
struct Check {
  Bytes stored;
  Bytes computed;

  [[nodiscard]] bool passes() const { return stored == computed; }
};

struct Checksum {
  enum class Form : std::uint8_t {
    binary,   // An integer of `size` bytes, in `order`.
    numeral,  // An integer in digits of `base`.
    block,    // `size` bytes that are passed to a function such as memcmp.
  };

  CodeLocation site = 0;
  bool stored_is_left = false;
  Form form = Form::binary;
  std::size_t size = 0;
  std::endian order = std::endian::little;
  unsigned base = 0;
  // Recent end offsets of the stored value. One that is 0 or negative counts from the input's end.
  std::vector<std::int64_t> ends{};
  std::uint64_t inspected = 0;  // How many inputs have been checked for it.
  std::uint64_t mended = 0;
  std::uint64_t failures = 0;

  [[nodiscard]] std::vector<Check> checks_in(const Log& log) const;

  // A patch for each likely place of the stored value, the likeliest first.
  [[nodiscard]] std::vector<Patch> repairs(ByteView input, const Check& check) const;
  void remember(const Patch& repair, std::size_t input_size);

  // Repairs that mostly fail, or are hardly ever needed, are not worth their runs.
  [[nodiscard]] bool given_up() const {
    return failures > 16 * (mended + 16) || inspected > 128 * (mended + 16);
  }

  void persist(Archive& archive) {
    archive(site, stored_is_left, form, size, order, base, ends, inspected, mended, failures);
  }
};

}  // namespace braid::operands
