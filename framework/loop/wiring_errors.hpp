// The ways in which a fuzzer can be put together wrongly. Completing one of these types is an error
// whose backtrace names only the parts at fault.
#pragma once

namespace braid::detail::miswired {

template <class...>
inline constexpr bool never = false;

// An error converts to the exit status of `run`, so that it causes no second compile error.
struct Error {
  operator int() const;  // NOLINT(google-explicit-constructor)
};

template <class Expected, class Given>
struct Argument : Error {
  static_assert(never<Given>,
                "An argument of Fuzzer is not what belongs in its place. Write Fuzzer{executor, "
                "Keep{feedback}, Report{feedback}, scheduler, Stages{stage, ...}}, and then "
                "perhaps a monitor and CampaignServices{service, ...}. framework/concepts.hpp says "
                "what each needs.");
};

template <class Input>
struct InputType : Error {
  static_assert(never<Input>,
                "An input type must be copyable, and needs a specialisation of braid::StoredForm "
                "with: static Bytes encode(const Input&); static std::optional<Input> "
                "decode(ByteView);");
};

template <class Part>
struct Unnamed : Error {
  static_assert(never<Part>,
                "A part, or data that persists, has no name. Give it a public member: static "
                "constexpr std::string_view name = ...;");
};

template <class Part, class Observer>
struct MissingObserver : Error {
  static_assert(never<Observer>,
                "A part reads an observer that the executor lacks. Add it to the executor's "
                "arguments, as in QemuExecutor{EdgeObserver{}, CmpObserver{}}.");
};

template <class Observer>
struct UnfilledObserver : Error {
  static_assert(never<Observer>,
                "The executor cannot fill in this observer. One of your own needs: void "
                "observe(const auto& run); or a QemuExecutor and: std::vector<Probe> probes(); "
                "void record(std::span<const ProbeHit> hits);");
};

template <class Observer>
struct SecondCoverageObserver : Error {
  static_assert(never<Observer>,
                "Two observers have coverage(), which only that of the edges may. Rename the "
                "other's to features(), and add NewFeatures{} to Keep.");
};

template <class Observer>
struct NotFeatures : Error {
  static_assert(never<Observer>,
                "An observer's features() must return a range of integers, such as "
                "std::vector<std::uint64_t>, or a Coverage.");
};

template <class Part>
struct MissingRequests : Error {
  static_assert(never<Part>,
                "A part reads comparisons, which only runs that ask for them have. To ask in every "
                "run, add: using Requests = Types<LogComparisons>; To see only those that stages "
                "ask for, add: using ReplayRequests = Types<LogComparisons>;");
};

template <class Part>
struct NotAScheduler : Error {
  static_assert(never<Part>,
                "A scheduler needs public members: void add(const EntryInfo&, Coverage); Turn "
                "next(std::span<const EntryInfo> corpus, Random&); Each may take auto& context "
                "as a further argument.");
};

template <class Part>
struct SchedulerMember : Error {
  static_assert(never<Part>,
                "A scheduler has a member that would never be called. Make it public, and write it "
                "as: void observe(Coverage); or void finish(Turn, bool more); Each may take auto& "
                "context as a further argument.");
};

template <class Part, class FuzzersInput>
struct NotAGenerator : Error {
  static_assert(never<Part>,
                "A generator needs a public member that returns the fuzzer's type of input: Input "
                "generate(Random& random, std::size_t max_size);");
};

template <class Data>
struct NeverPersisted : Error {
  static_assert(never<Data>,
                "This would never be persisted. Keep the data in a type that a part lists in "
                "Shared or EntryData, with a public member: void persist(Archive& archive);");
};

template <class Part>
struct NotAStage : Error {
  static_assert(never<Part>,
                "A stage needs a public member: void run(auto& context); A mutator goes inside a "
                "stage, as in HavocStage{havoc_mutators(Mine{})}.");
};

template <class Part, class FuzzersInput>
struct StageForOtherInput : Error {
  static_assert(never<Part>,
                "A stage works on another type of input than the fuzzer's. Leave it out, or name "
                "its type as in run<Input>(argc, argv, fuzzer).");
};

template <class Part, class FuzzersInput>
struct MutatorForOtherInput : Error {
  static_assert(never<Part>,
                "A mutator does not take the fuzzer's type of input, which is Bytes unless "
                "run<Input>(argc, argv, fuzzer) names another. List only Mutators{...} with: bool "
                "mutate(Input& input, auto& context);");
};

template <class Part>
struct MutatorResult : Error {
  static_assert(never<Part>,
                "A mutator's mutate must return bool: false if it has left the input alone.");
};

template <class Part>
struct NotAFeedback : Error {
  static_assert(never<Part>,
                "A feedback needs a public member: Interest judge(const auto& run); It returns "
                "Interest::high or Interest::none, not a bool.");
};

template <class Part>
struct NeverCalled : Error {
  static_assert(never<Part>,
                "A part has a member that would never be called. Write it as: void "
                "declare(Declarations&); bool applies(const Settings&); void start(const "
                "Session&); void report(Status&); PostProcessor post_processor(); or void "
                "commit(const auto& run);");
};

}  // namespace braid::detail::miswired
