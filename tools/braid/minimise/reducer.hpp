// Makes an input as small and plain as it can, while it passes a test.
//
// Bytes that do not matter are removed. Where they have to stay, to keep others in place, they
// become filler. Every change makes the input shorter or plainer, so the search ends.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::minimise {

class Reducer {
 public:
  using Test = std::function<bool(ByteView)>;
  // Called before each test, with the name of the pass that asks for it.
  using Progress = std::function<void(std::string_view pass)>;

  // The input must pass the test. It starts with slots of these sizes, for fuzzed arguments.
  Reducer(Bytes input, std::vector<std::uint64_t> slots, Test test, Progress progress);

  // If the test throws, `best` is still the best result so far.
  void reduce();

  // The same for a target that takes messages: drops and merges them, and reduces each of the rest.
  void reduce_messages();

  [[nodiscard]] const Bytes& best() const { return best_; }

  // How many of its bytes are not filler.
  [[nodiscard]] std::size_t essential_bytes() const;

 private:
  void drop_messages();
  void merge_messages();
  void reduce_message(std::size_t index);
  void cut_tail();
  void fill(std::size_t begin, std::size_t end);
  void remove_blocks(std::size_t size, std::size_t step);
  void remove_records();
  void shorten_argument(std::size_t begin, std::size_t end);
  void shorten_counted_runs();
  bool shorten_with_count(std::size_t run, std::size_t amount);

  [[nodiscard]] std::uint8_t filler(std::size_t position) const;
  [[nodiscard]] bool is_filler(std::size_t position) const;
  [[nodiscard]] std::size_t end_of_run(std::size_t position) const;
  [[nodiscard]] Bytes without(std::size_t begin, std::size_t end) const;
  bool adopt(Bytes candidate, std::string_view pass);

  Bytes best_;
  std::vector<std::uint64_t> slots_;
  std::size_t argument_bytes_;
  Test test_;
  Progress progress_;
  std::unordered_set<std::uint64_t> failed_;
  std::uint64_t changes_ = 0;
  bool has_messages_ = false;
};

}  // namespace braid::minimise
