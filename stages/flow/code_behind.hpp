// Measures the code that no run has reached behind a branch, from the modules' flow graphs.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <braid/base/records/execution.hpp>
#include <braid/base/records/module.hpp>

namespace braid {

class CodeBehind {
 public:
  using Modules = std::function<std::vector<Module>()>;

  // `modules` is asked when a location is in a module that is not known yet.
  explicit CodeBehind(Modules modules);
  ~CodeBehind();

  void mark_taken(const Edge& edge);

  // In bytes, up to a few KiB. It is 0 for a site that is no branch, such as a conditional move.
  [[nodiscard]] std::uint64_t unseen_bytes(CodeLocation site);

  // Roughly what all the calls so far have cost.
  [[nodiscard]] Work cost() const;

 private:
  struct Graphs;

  std::unique_ptr<Graphs> graphs_;
};

}  // namespace braid
