// Remembers decided queries by the structure of their branch and its slice of the path.
//
// Traces of similar inputs ask mostly the same queries, so one cache may serve many solvers, pools
// and seeds in turn. A cached assignment is checked again before it is returned. A cached unsat is
// trusted if two 64-bit hashes match.
#pragma once

#include <unordered_map>
#include <utility>

#include <braid/solvers/solver.hpp>

namespace braid::solvers {

class AnswerCache {
 public:
  // A full cache is cleared. An entry takes about 100 bytes.
  static constexpr std::size_t capacity = std::size_t{1} << 20;

  [[nodiscard]] std::optional<Answer> find(Path& path, Expr branch) const;
  // Unknown answers and optimistic assignments are not kept: another seed may do better.
  void insert(Path& path, Expr branch, const Answer& answer);

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;  // The digests of the branch and its slice.
  struct Hash {
    std::size_t operator()(Key key) const noexcept { return key.first ^ std::rotl(key.second, 1); }
  };

  std::unordered_map<Key, Answer, Hash> answers_;
};

}  // namespace braid::solvers
