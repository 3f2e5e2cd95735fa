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

struct SecondCoverage : WithName {
  void observe(const auto& /*run*/) {}
  [[nodiscard]] Coverage coverage() const;
};

struct FeaturesOfText : WithName {
  void observe(const auto& /*run*/) {}
  [[nodiscard]] std::vector<std::string> features() const;
};

struct ReadsComparisons : WithName {
  using Observers = Types<CmpObserver>;
  Interest judge(const auto& /*run*/) { return Interest::none; }
};

struct CommitsNothing : WithName {
  Interest judge(const auto& /*run*/) { return Interest::none; }
  void commit();
};

struct SchedulerWithoutNext : WithName {
  void add(const EntryInfo& entry, Coverage coverage);
};

struct SoundScheduler : SchedulerWithoutNext {
  Turn next(std::span<const EntryInfo> corpus, Random& random);
};

struct ObservesAnEntry : SoundScheduler {
  void observe(const EntryInfo& entry);
};

struct FinishesWithoutMore : SoundScheduler {
  void finish(auto turn);
};

struct PolicyWithoutChoose : WithName {};

struct LearnsWithoutRun : WithName {
  std::size_t choose(std::span<const MutatorInfo> mutators, Random& random);
  void learn(MutatorStack stack);
};

struct GeneratesWithoutSize : WithName {
  Bytes generate(Random& random);
};

struct PersistsItself : IdleStage {
  void persist(Archive& archive);
};

template <class Field>
struct DataWith : WithName {
  void persist(Archive& archive) { archive(field); }
  Field field{};
};

struct KeepsPointer : IdleStage {
  using Shared = Types<DataWith<int*>>;
};
