// An input type of one's own: a list of commands, which the target is given as lines of text.
#include <sstream>

#include <braid/fuzzers/prelude.hpp>

using namespace braid;

struct Command {
  std::string verb;
  std::size_t handle = 0;
};
using Script = std::vector<Command>;

template <>
struct braid::StoredForm<Script> {
  static Bytes encode(const Script& script) {
    std::ostringstream text;
    for (const Command& command : script) text << command.verb << ' ' << command.handle << '\n';
    return bytes_of(text.str());
  }

  static std::optional<Script> decode(ByteView bytes) {
    std::istringstream text{std::string(text_of(bytes))};
    Script script;
    for (Command command; text >> command.verb; script.push_back(command)) {
      if (!(text >> command.handle)) return std::nullopt;
    }
    return script;
  }
};

struct InsertCommand {
  static constexpr std::string_view name = "insert-command";

  static bool mutate(Script& script, auto& context) {
    constexpr std::array verbs = {"open", "close", "lock", "write"};
    Random& random = context.random();
    const auto place = script.begin() + std::ptrdiff_t(random.between(0, script.size()));
    script.insert(place, {random.pick(verbs), random.below(8)});
    return true;
  }
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{HavocStage{Mutators{InsertCommand{}}}},
  };
  return run<Script>(argc, argv, std::move(fuzzer));
}
