// An executor whose target is a C++ function, for testing parts without an emulator.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <braid/framework/fuzzer.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/edges.hpp>

#include "support/command.hpp"

namespace braid::test {

// A model target is a function that stands in for a program. It records here the edges that it
// takes, its comparisons, and how it ends.
class Model {
 public:
  void edge(std::uint32_t index) { ++hits_[index]; }
  void crash(int signal) { ending = {Outcome::crash, signal, ending.work}; }
  void hang() { ending = {Outcome::timeout, 0, 1000 * work_per_millisecond}; }

  // A branch on a comparison of two values of one type. It takes edge 2 * site, or the next.
  template <std::integral T>
  bool equal(std::uint32_t site, T left, std::type_identity_t<T> right) {
    return branch(site, left, right, Relation::equality, left == right);
  }
  template <std::integral T>
  bool less(std::uint32_t site, T left, std::type_identity_t<T> right) {
    const auto order = std::is_signed_v<T> ? Relation::signed_order : Relation::unsigned_order;
    return branch(site, left, right, order, left < right);
  }

  // A call of strcmp with a constant. The result is the difference of the first unequal bytes.
  int compare_strings(std::uint32_t site, std::string given, std::string constant) {
    calls.push_back({site, operand_of(given, false), operand_of(constant, true), 0});
    std::size_t index = 0;
    while (given[index] != 0 && given[index] == constant[index]) ++index;
    return static_cast<std::uint8_t>(given[index]) - static_cast<std::uint8_t>(constant[index]);
  }

  [[nodiscard]] std::vector<EdgeHit> coverage() const {
    std::vector<EdgeHit> coverage;
    coverage.reserve(hits_.size());
    for (const auto& [index, count] : hits_)
      coverage.push_back({index & 0xffffff, hit_bucket(count)});
    return coverage;
  }

  Execution ending{Outcome::exit, 0, 100};
  bool fresh_process = false;
  std::vector<Comparison> comparisons;
  std::vector<CallOperands> calls;

 private:
  template <class T>
  bool branch(std::uint32_t site, T left, T right, Relation relation, bool holds) {
    using Bits = std::make_unsigned_t<T>;
    comparisons.push_back(
        {site, static_cast<Bits>(left), static_cast<Bits>(right), sizeof(T), relation, holds});
    edge(2 * site + (holds ? 1 : 0));
    return holds;
  }

  static CallOperands::Operand operand_of(std::string_view text, bool constant) {
    CallOperands::Operand operand{{}, CallOperands::capacity, constant};
    std::ranges::copy(text.substr(0, CallOperands::capacity), operand.bytes.begin());
    return operand;
  }

  std::map<std::uint32_t, std::uint32_t> hits_;
};

using ModelTarget = std::function<void(ByteView, Model&)>;

class ModelExecutor {
 public:
  explicit ModelExecutor(ModelTarget target) : target_(std::move(target)) {}

  // With --socket, the model takes messages.
  static void start(const Session& session) {
    const std::string& name = session.settings.target.socket;
    if (!name.empty()) session.socket = SocketEndpoint::parse(name);
  }

  Execution run(ByteView input, Work limit, const auto&... requests) {
    last_ = {};
    target_(input, last_);
    hits_ = last_.coverage();
    parts.get<EdgeObserver>().record(hits_);
    Log log;
    (serve(requests, log), ...);
    parts.get<CmpObserver>().record(log.comparisons, log.calls, log.overflowed);
    return last_.ending.work > limit ? Execution{Outcome::timeout, 0, limit} : last_.ending;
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

  Parts<Role::observer, EdgeObserver, CmpObserver> parts{EdgeObserver{}, CmpObserver{}};

 private:
  struct Log {
    std::span<const Comparison> comparisons;
    std::span<const CallOperands> calls;
    bool overflowed = false;
  };

  void serve(LogComparisons request, Log& log) const {
    log.overflowed = last_.comparisons.size() > request.limit;
    log.comparisons = last_.comparisons;
    if (log.overflowed) log.comparisons = log.comparisons.first(request.limit);
  }

  void serve(LogCalls /*request*/, Log& log) const { log.calls = last_.calls; }

  void serve(ProbeComparison probe, Log& log) {
    for (const Comparison& comparison : last_.comparisons) {
      if (comparison.site != probe.site || probe.occurrence-- > 0) continue;
      log.comparisons = {&comparison, 1};
      last_.ending.outcome = Outcome::stopped;
      return;
    }
  }

  ModelTarget target_;
  Model last_;
  std::vector<EdgeHit> hits_;
};

// A monitor that keeps the last status and all notices, for a test to read.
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
