#include <braid/solvers/answer_cache.hpp>

namespace braid::solvers {

std::optional<Answer> AnswerCache::find(Path& path, Expr branch) const {
  const auto entry = answers_.find({branch.digest(), path.slice_digest(branch)});
  if (entry == answers_.end()) return {};
  const Answer& answer = entry->second;
  if (answer.verdict == Verdict::sat && !path.is_solved_by(*answer.assignment, branch)) return {};
  return answer;
}

void AnswerCache::insert(Path& path, Expr branch, const Answer& answer) {
  if (answer.verdict == Verdict::unknown) return;
  if (answers_.size() == capacity) answers_.clear();
  answers_[{branch.digest(), path.slice_digest(branch)}] =
      answer.verdict == Verdict::sat ? answer : Answer{Verdict::unsat};
}

}  // namespace braid::solvers
