#include <braid/feedbacks/new_keyword.hpp>

#include <algorithm>

#include <braid/observers/call_text.hpp>

namespace braid {
namespace {

// A single character is matched by chance, and coverage finds those that matter.
constexpr std::size_t shortest_keyword = 2;

// Returns the keyword in `fixed` if `given` starts with it, and either ends there or the call
// compares no more than `length` bytes.
ByteView match(const CallOperands::Operand& fixed, const CallOperands::Operand& given,
               std::uint64_t length) {
  if (!fixed.constant || given.constant) return {};
  const ByteView keyword = text_in(fixed);
  const ByteView bytes = bytes_in(given);
  if (keyword.size() < shortest_keyword || bytes.size() <= keyword.size()) return {};
  const bool ends = bytes[keyword.size()] == 0 || length == keyword.size();
  return ends && std::ranges::equal(keyword, bytes.first(keyword.size())) ? keyword : ByteView{};
}

}  // namespace

std::vector<std::uint64_t> NewKeyword::unseen(std::span<const CallOperands> calls) const {
  std::vector<std::uint64_t> hashes;
  for (const CallOperands& call : calls) {
    for (const ByteView keyword : {match(call.left, call.right, call.third_argument),
                                   match(call.right, call.left, call.third_argument)}) {
      if (keyword.empty()) continue;
      const std::uint64_t hash = content_hash(keyword);
      if (!seen_.contains(hash)) hashes.push_back(hash);
    }
  }
  return hashes;
}

}  // namespace braid
