// Finds every byte of an input that a value depends on, by changing ever smaller ranges.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/stages/influence.hpp>

namespace braid::report {

struct Dependence {
  std::vector<std::size_t> bytes{};  // Ascending.
  bool on_length = false;
  bool approximate = false;  // The search was cut short, so the bytes may be too many or too few.

  [[nodiscard]] bool any() const { return !bytes.empty() || on_length; }
};

// Makes one run, or returns nothing if no more can be afforded.
using Experiment = std::function<std::optional<operands::Effect>(const Bytes&)>;

// The result leaves out a byte if every change to it makes the run miss the value altogether.
[[nodiscard]] Dependence perturb(const Bytes& input, const Experiment& experiment);

}  // namespace braid::report
