#include <csignal>

#include <doctest/doctest.h>

#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/new_path.hpp>
#include <braid/feedbacks/outcome.hpp>

namespace braid::test {
namespace {

using enum Interest;

struct Run : Execution {
  std::vector<EdgeHit> hits;
  [[nodiscard]] Coverage coverage() const { return hits; }
};

Run exits(std::vector<EdgeHit> hits = {}) { return {{}, std::move(hits)}; }
Run crashes(int signal, std::vector<EdgeHit> hits) {
  return {{Outcome::crash, signal}, std::move(hits)};
}
Run hangs(std::vector<EdgeHit> hits) { return {{Outcome::timeout}, std::move(hits)}; }

// Judges a run, and commits it if it is wanted, as the framework does.
Interest offer(auto& feedback, const Run& run) {
  const Interest interest = feedback.judge(run);
  if (interest != none) feedback.commit(run);
  return interest;
}

struct Always : FeedbackOperand {
  explicit Always(Interest fixed, int* counter = nullptr) : interest(fixed), calls(counter) {}

  [[nodiscard]] Interest judge(const Run& /*run*/) const {
    if (calls != nullptr) ++*calls;
    return interest;
  }

  Interest interest;
  int* calls;
};

TEST_CASE("&& gives the lower interest, || the higher, and ! the opposite") {
  for (const Interest left : {none, low, high}) {
    for (const Interest right : {none, low, high}) {
      CHECK((Always(left) && Always(right)).judge(exits()) == std::min(left, right));
      CHECK((Always(left) || Always(right)).judge(exits()) == std::max(left, right));
    }
    CHECK((!Always(left)).judge(exits()) == (left == none ? high : none));
  }
}

TEST_CASE("an operator stops as soon as it knows") {
  int calls = 0;
  CHECK((Always(none) && Always(high, &calls)).judge(exits()) == none);
  CHECK((Always(high) || Always(none, &calls)).judge(exits()) == high);
  CHECK(calls == 0);
}

TEST_CASE("a feedback that is switched off drops out, with any operator left empty") {
  auto both = Always(low) && !Always(high);
  CHECK(both.judge(exits()) == none);
  both.parts.at<1>().part.parts.at<0>().enabled = false;
  CHECK(both.judge(exits()) == low);
  both.parts.at<0>().enabled = false;
  CHECK(both.judge(exits()) == none);
}

TEST_CASE("a hang does not use up the edges of a crash") {
  auto report = (Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{});
  CHECK(offer(report, crashes(SIGSEGV, {{1, 1}})) == high);
  CHECK(offer(report, hangs({{2, 1}})) == high);
  CHECK(offer(report, hangs({{2, 1}})) == none);
  CHECK(offer(report, crashes(SIGSEGV, {{2, 1}})) == high);
  CHECK(offer(report, exits({{3, 1}})) == none);
}

TEST_CASE("new edges and new buckets are wanted once, and only a commit remembers them") {
  NewEdges feedback;
  CHECK(feedback.judge(exits({{5, 1}})) == high);
  CHECK(offer(feedback, exits({{5, 1}})) == high);
  CHECK(offer(feedback, exits({{5, 1}})) == none);
  CHECK(offer(feedback, exits({{5, 2}})) == high);
  CHECK(offer(feedback, exits({{2, 1}, {5, 1}})) == high);
  CHECK(offer(feedback, exits({{2, 1}, {5, 2}})) == none);
}

TEST_CASE("a crash is new for its edges or its signal, not for its hit counts") {
  NewEdges feedback;
  CHECK(offer(feedback, crashes(SIGSEGV, {{1, 1}})) == high);
  CHECK(offer(feedback, crashes(SIGSEGV, {{1, 4}})) == none);
  CHECK(offer(feedback, crashes(SIGABRT, {{1, 1}})) == high);
}

TEST_CASE("a new combination of known edges is of low interest, once") {
  auto keep = NewEdges{} || NewPath{};
  CHECK(offer(keep, exits({{1, 1}})) == high);
  CHECK(offer(keep, exits({{2, 1}})) == high);
  CHECK(offer(keep, exits({{1, 1}})) == none);
  CHECK(offer(keep, exits({{1, 1}, {2, 1}})) == low);
  CHECK(offer(keep, exits({{1, 1}, {2, 1}})) == none);
}

}  // namespace
}  // namespace braid::test
