#include <braid/executors/fork_server/detail/cmplog_map.hpp>

#include <algorithm>
#include <bit>

#include <braid/binary/parsing.hpp>

namespace braid::detail {
namespace {

constexpr std::size_t site_count = 1 << 16;
constexpr std::size_t comparisons_per_site = 32;

// The bits of a header's attribute, from the lowest: equal, greater, less and floating point.
Relation relation_of(std::uint64_t attribute, std::size_t width) {
  if ((attribute & 8) != 0 && width >= sizeof(float)) return Relation::floating;
  return (attribute & 6) != 0 ? Relation::unsigned_order : Relation::equality;
}

std::size_t header_size(bool is_new_form) { return is_new_form ? 2 : 8; }

}  // namespace

// Sizes and offsets within a ring, in bytes.
struct CmpLogMap::Layout {
  std::size_t comparison;
  std::size_t right_value;
  std::size_t call;
  std::size_t right_bytes;
  std::size_t operand_bytes;
  std::size_t calls_per_site;
};

struct CmpLogMap::Header {
  std::size_t site;
  std::size_t hits;
  std::size_t width;
  bool is_call;
  std::uint64_t attribute;
};

void CmpLogMap::clear() {
  std::ranges::fill(memory_.first(site_count * header_size(is_new_form_)), 0);
}

std::vector<CmpLogMap::Header> CmpLogMap::headers() const {
  const auto field = [](std::uint64_t word, unsigned first, unsigned bits) {
    return word >> first & ((1U << bits) - 1);
  };
  const std::size_t bytes = header_size(is_new_form_);
  std::vector<Header> used;
  for (std::size_t site = 0; site < site_count; ++site) {
    // The number of hits comes first.
    if ((memory_[site * bytes] | memory_[site * bytes + 1]) == 0) continue;
    const std::uint64_t word = binary::number_in(memory_, site * bytes, bytes, false);
    if (is_new_form_) {
      // The count may have wrapped to 0, and then the ring is full.
      const std::size_t hits = field(word, 0, 6);
      used.push_back({site, hits > 0 ? hits : comparisons_per_site, field(word, 6, 5) + 1,
                      field(word, 11, 1) == 1, field(word, 12, 4)});
    } else {
      used.push_back({site, field(word, 0, 24), field(word, 48, 5) + 1, field(word, 53, 2) == 2,
                      field(word, 55, 4)});
    }
  }
  return used;
}

std::span<const std::uint8_t> CmpLogMap::ring_of(const Header& header, const Layout& layout) const {
  const std::size_t ring = comparisons_per_site * layout.comparison;
  return memory_.subspan(site_count * header_size(is_new_form_) + header.site * ring, ring);
}

// 4.22 has widened the records and says nothing of it. In the right layout, rings are not empty.
const CmpLogMap::Layout* CmpLogMap::find_layout(std::span<const Header> headers) const {
  static constexpr Layout up_to_4_10{32, 8, 64, 32, 31, 8};
  static constexpr Layout from_4_20{42, 8, 66, 33, 32, 16};
  static constexpr Layout from_4_22{72, 32, 72, 32, 32, 16};
  if (!is_new_form_) return &up_to_4_10;
  if (headers.empty()) return nullptr;
  const auto filled_rings = [&](const Layout& layout) {
    return std::ranges::count_if(headers, [&](const Header& header) {
      return std::ranges::any_of(ring_of(header, layout).first(layout.comparison), std::identity{});
    });
  };
  return filled_rings(from_4_20) > filled_rings(from_4_22) ? &from_4_20 : &from_4_22;
}

// Of a comparison of over 8 bytes, only the low 8 are taken.
void CmpLogMap::read_comparisons(const Header& header) {
  const std::size_t width = std::min<std::size_t>(std::bit_ceil(header.width), 8);
  const Relation relation = relation_of(header.attribute, width);
  for (std::size_t hit = 0; hit < std::min(header.hits, comparisons_per_site); ++hit) {
    const auto record = ring_of(header, *layout_).subspan(hit * layout_->comparison);
    const std::uint64_t left = binary::number_in(record, 0, width, false);
    const std::uint64_t right = binary::number_in(record, layout_->right_value, width, false);
    comparisons_.push_back({header.site + 1, left, right, static_cast<std::uint8_t>(width),
                            relation,
                            relation == Relation::equality ? left == right : left < right});
  }
}

void CmpLogMap::read_calls(const Header& header) {
  const std::size_t length = std::min(header.width, layout_->operand_bytes);
  for (std::size_t hit = 0; hit < std::min(header.hits, layout_->calls_per_site); ++hit) {
    const auto record = ring_of(header, *layout_).subspan(hit * layout_->call);
    const auto operand_at = [&](std::size_t offset) {
      CallOperands::Operand operand{{}, static_cast<std::uint8_t>(length), false};
      std::ranges::copy(record.subspan(offset, length), operand.bytes.begin());
      return operand;
    };
    calls_.push_back({header.site + 1, operand_at(0), operand_at(layout_->right_bytes), length});
  }
}

void CmpLogMap::read(const ComparisonRequests& requests, RunRecord& run) {
  const std::vector<Header> used = headers();
  if (layout_ == nullptr) layout_ = find_layout(used);
  comparisons_.clear();
  calls_.clear();
  for (const Header& header : used) {
    const bool is_wanted = requests.probe.site == 0 || requests.probe.site == header.site + 1;
    if (header.is_call && requests.calls > 0) read_calls(header);
    if (!header.is_call && requests.comparisons > 0 && is_wanted) read_comparisons(header);
  }
  const std::size_t skipped = std::min<std::size_t>(requests.probe.occurrence, comparisons_.size());
  const auto comparisons = std::span(comparisons_).subspan(skipped);
  run.comparisons =
      comparisons.first(std::min<std::size_t>(comparisons.size(), requests.comparisons));
  run.calls = std::span(calls_).first(std::min<std::size_t>(calls_.size(), requests.calls));
  run.overflowed = requests.probe.site == 0 &&
                   run.comparisons.size() + run.calls.size() < comparisons.size() + calls_.size();
}

}  // namespace braid::detail
