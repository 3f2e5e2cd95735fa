// Parts with one slip each, and a type of input.
#pragma once

#include <braid/fuzzers/prelude.hpp>

using namespace braid;

struct Sentence {
  std::string text;
};

template <>
struct braid::StoredForm<Sentence> {
  static Bytes encode(const Sentence& sentence);
  static std::optional<Sentence> decode(ByteView bytes);
};

struct WithName {
  static constexpr std::string_view name = "slip";
};

struct IdleStage : WithName {
  void run(auto& /*context*/) {}
};

struct StageWithoutContext : WithName {
  void run();
};

struct StageWithoutName {
  void run(auto& /*context*/) {}
};

struct StartsWithoutSession : IdleStage {
  void start();
};

struct DataWithoutName {
  void persist(Archive& archive);
};

struct KeepsDataWithoutName : IdleStage {
  using EntryData = Types<DataWithoutName>;
};

struct UsesUndeclaredData : WithName {
  void run(auto& context) { entry_data<Sentence>(context).text.clear(); }
};

struct SentenceMutator : WithName {
  bool mutate(Sentence& /*input*/, auto& /*context*/) { return false; }
};

struct VoidMutator : WithName {
  void mutate(Bytes& /*input*/, auto& /*context*/) {}
};

struct BoolFeedback : WithName {
  bool judge(const auto& /*run*/) { return false; }
};

struct ReadsUndeclaredObserver : WithName {
  Interest judge(const auto& run) {
    return observer<CmpObserver>(run).overflowed() ? Interest::high : Interest::none;
  }
};

struct ObserverWithoutRecord : WithName {
  std::vector<Probe> probes();
};
