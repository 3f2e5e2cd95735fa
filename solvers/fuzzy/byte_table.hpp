// All 256 values of a term that depends on one input byte, such as a character class or a table
// lookup. With them, any such term can be inverted exactly.
#pragma once

#include <array>

#include <braid/solvers/expr/path.hpp>
#include <braid/solvers/fuzzy/intervals/byte_set.hpp>
#include <braid/solvers/fuzzy/program.hpp>

namespace braid::solvers {

struct ByteTable {
  std::uint32_t byte = 0;
  std::array<Value, ByteSet::capacity> values{};
};

namespace detail {

// Makes each table when it is first asked for. `find` returns null unless `e` uses just one byte.
class ByteTables {
 public:
  explicit ByteTables(Path& path) : path_(path), seed_(path.seed()) {}

  [[nodiscard]] const ByteTable* find(Expr e);

 private:
  Path& path_;
  Evaluator seed_;
  Program program_;
  SparseMap<ByteTable> tables_;
};

}  // namespace detail
}  // namespace braid::solvers
