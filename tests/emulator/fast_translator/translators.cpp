#include "translators.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace braid::test {

std::string Translators::account_of(Harness& harness, const Execution& execution) {
  std::string text = fmt::format("{}\n{} {} after {} work\n", harness.executor.last_words(),
                                 name_of(execution.outcome), execution.code, execution.work);
  for (const auto& [edge, bucket] : harness.edges()) {
    text += fmt::format("edge {:x} to {:x}, bucket {}\n", edge.from, edge.to, bucket);
  }
  const CmpObserver& log = harness.executor.parts.get<CmpObserver>();
  for (const Comparison& each : log.comparisons()) {
    text +=
        fmt::format("comparison at {:x} of {:x} and {:x}: width {}, relation {}, {}\n", each.site,
                    each.left, each.right, each.width, static_cast<int>(each.relation), each.holds);
  }
  // The rest of a writable operand may hold the input's inode, which each emulator has its own of.
  for (const CallOperands& each : log.calls()) {
    text += fmt::format("call at {:x} with {:02x} and {:02x}\n", each.site, each.left.bytes[0],
                        each.right.bytes[0]);
  }
  return text;
}

std::string Translators::first_difference(const std::string& fast, const std::string& tcg) {
  if (fast == tcg) return {};
  const std::string_view same(fast.begin(), std::ranges::mismatch(fast, tcg).in1);
  const std::size_t start = same.rfind('\n') + 1;
  const auto line_of = [&](const std::string& text) {
    return text.substr(start, text.find('\n', start) - start);
  };
  return fmt::format("fast: {}\nTCG:  {}\n", line_of(fast), line_of(tcg));
}

}  // namespace braid::test
