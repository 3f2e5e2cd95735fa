// The shared memory in which a CmpLog build of AFL++ logs its comparisons. Each of its sites has a
// header, and a ring of the last operands. Equal operands are mostly not logged.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <braid/base/records/comparison.hpp>
#include <braid/executors/detail/run_record.hpp>

namespace braid::detail {

class CmpLogMap {
 public:
  // Enough for any version. Pages that are never touched cost nothing.
  static constexpr std::size_t size = 160 << 20;

  // Headers have had two forms, which came with the two forms of the handshake.
  CmpLogMap(std::span<std::uint8_t> memory, bool is_new_form)
      : memory_(memory), is_new_form_(is_new_form) {}

  void clear();

  // Adds the comparisons and calls that were asked for. They are valid until the next call.
  void read(const ComparisonRequests& requests, RunRecord& run);

 private:
  struct Layout;
  struct Header;

  [[nodiscard]] std::vector<Header> headers() const;
  [[nodiscard]] std::span<const std::uint8_t> ring_of(const Header& header,
                                                      const Layout& layout) const;
  [[nodiscard]] const Layout* find_layout(std::span<const Header> headers) const;
  void read_comparisons(const Header& header);
  void read_calls(const Header& header);

  std::span<std::uint8_t> memory_;
  bool is_new_form_;
  const Layout* layout_ = nullptr;  // Null until something has been logged.
  std::vector<Comparison> comparisons_;
  std::vector<CallOperands> calls_;
};

}  // namespace braid::detail
