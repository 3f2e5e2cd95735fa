#include <braid/solvers/fuzzy/byte_table.hpp>

namespace braid::solvers::detail {
namespace {

// 4 MiB. When there are this many, they are all dropped.
constexpr std::size_t max_tables = 1024;

}  // namespace

const ByteTable* ByteTables::find(Expr e) {
  if (const ByteTable* known = tables_.find(e.id())) return known;
  if (!std::has_single_bit(e.filter())) return nullptr;
  const std::vector<std::uint32_t>* narrow = path_.bytes_if_narrow(e);
  if (narrow == nullptr || narrow->size() != 1) return nullptr;
  const std::span bytes{*narrow};
  program_.start(seed_, bytes);
  if (!program_.compile(e)) return nullptr;

  if (tables_.keys().size() == max_tables) tables_.clear();
  ByteTable& table = tables_[e.id()];
  table.byte = bytes.front();
  for (unsigned first = 0; first < ByteSet::capacity; first += batch_size) {
    for (unsigned lane = 0; lane < batch_size; ++lane) program_.cell(0, lane) = first + lane;
    program_.run(0, program_.size(), batch_size);
    for (unsigned lane = 0; lane < batch_size; ++lane) {
      table.values[first + lane] = program_.value(e, lane);
    }
  }
  return &table;
}

}  // namespace braid::solvers::detail
