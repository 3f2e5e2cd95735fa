// An executor whose target is a C++ function, for testing parts without an emulator.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <braid/framework/fuzzer.hpp>
#include <braid/observers/edges.hpp>

#include "support/command.hpp"

namespace braid::test {

// What a model target calls to say what it does.
class Model {
 public:
  void edge(std::uint32_t index) { ++hits_[index]; }
  void crash(int signal) { ending = {Outcome::crash, signal, ending.work}; }
  void hang() { ending = {Outcome::timeout, 0, 1000 * work_per_millisecond}; }

  [[nodiscard]] std::vector<EdgeHit> coverage() const {
    std::vector<EdgeHit> coverage;
    coverage.reserve(hits_.size());
    for (const auto& [index, count] : hits_)
      coverage.push_back({index & 0xffffff, hit_bucket(count)});
    return coverage;
  }

  Execution ending{Outcome::exit, 0, 100};
  bool fresh_process = false;

 private:
  std::map<std::uint32_t, std::uint32_t> hits_;
};

using ModelTarget = std::function<void(ByteView, Model&)>;

class ModelExecutor {
 public:
  explicit ModelExecutor(ModelTarget target) : target_(std::move(target)) {}

  Execution run(ByteView input, Work limit) {
    Model model;
    target_(input, model);
    hits_ = model.coverage();
    parts.get<EdgeObserver>().record(hits_);
    return model.ending.work > limit ? Execution{Outcome::timeout, 0, limit} : model.ending;
  }

  void run_batch(std::span<const Bytes> inputs, Work limit, auto&& each) {
    for (std::size_t index = 0; index < inputs.size(); ++index)
      each(index, run(inputs[index], limit));
  }

  Execution run_fresh(ByteView input) {
    Model model;
    model.fresh_process = true;
    target_(input, model);
    return model.ending;
  }

  Parts<Role::observer, EdgeObserver> parts{EdgeObserver{}};

 private:
  ModelTarget target_;
  std::vector<EdgeHit> hits_;
};

// A monitor that keeps what it is told.
struct Transcript {
  void update(const Status& now) const { *status = now; }
  void notice(const std::string& line) const { *notices += line + "\n"; }

  std::shared_ptr<Status> status = std::make_shared<Status>();
  std::shared_ptr<std::string> notices = std::make_shared<std::string>();
};

// Runs a fuzzer in this process, with a fixed random seed. Returns its exit status.
template <class Input = Bytes>
int fuzz_with(auto fuzzer, const Words& flags) {
  const Words words = Words{"model-fuzzer", "--seed", "1"} + flags + Words{"--", "model"};
  std::vector<const char*> argv;
  argv.reserve(words.size());
  for (const std::string& word : words) argv.push_back(word.c_str());
  return run<Input>(static_cast<int>(argv.size()), argv.data(), std::move(fuzzer));
}

}  // namespace braid::test
