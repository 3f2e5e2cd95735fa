// Describes a place in machine code without its address, in several ways, and says which of them
// fit that place alone.
//
// A guard is a branch that had to go one way for the place to be reached, and a key is a guard that
// requires equality with a constant. The brief descriptions name the instruction and its guards,
// and survive most changes. The longer ones add the code that leads there, and tell similar places
// apart.
#pragma once

#include <unordered_map>

#include <braid/binary/matching/route.hpp>

namespace braid::binary {

// An instruction, or the loop that starts there.
struct Site {
  CodeGraph::Node node = 0;
  Route route;
  bool is_loop = false;
};

struct Description {
  // The weight needed to trust a description in a whole module, and within a known function.
  static constexpr unsigned conclusive = 6;
  static constexpr unsigned sufficient = 3;

  enum class Level : std::uint8_t {
    assertion,  // The text of an assertion, which names its function too.
    gist,       // What kind of thing the instruction does, whatever the compiler's flags.
    instruction,
    guarded,  // With the nearest guard, even if that compares with no constant.
    near,
    far,
    function,  // All the function's code, and the position in it.
  };

  Level level = Level::gist;
  std::uint64_t hash = 0;
  // The higher the weight, the less likely other code is to fit the description by chance.
  unsigned weight = 0;

  // Whether the description fits no other site in that scope.
  bool unique_in_module = true;
  bool unique_in_function = true;
  bool unique_by_name = true;  // In all functions of the same name.
};

// The symbol without the suffixes that compilers give a function's copies and parts, such as
// ".cold".
[[nodiscard]] std::string_view plain_name(std::string_view symbol);

class Descriptions {
 public:
  explicit Descriptions(const CodeGraph& graph) : graph_(graph) {}

  [[nodiscard]] std::vector<Description> of(const Site& site);

  [[nodiscard]] static bool is_guarded(const Site& site);

  // The routes to an instruction that seems to stand for several statements. Otherwise none.
  [[nodiscard]] std::vector<Route> routes_to(CodeGraph::Node node) const;

  // Whether the function makes this call on every path, or whenever an argument is zero. If the
  // call ends the program, the fault is then its caller's.
  [[nodiscard]] bool is_unconditional(CodeGraph::Node call) const;
  [[nodiscard]] bool only_tests_argument(CodeGraph::Node call) const;

 private:
  using Node = CodeGraph::Node;
  using Places = std::unordered_map<std::uint64_t, std::vector<Site>>;

  [[nodiscard]] std::vector<Description> describe(const Site& site);
  [[nodiscard]] const Places& places_like(const Site& site);
  [[nodiscard]] std::uint64_t hash_of_code(const CodeGraph::Routine& routine);

  const CodeGraph& graph_;
  std::unordered_map<std::uint64_t, Places> by_kind_;
  std::unordered_map<Node, std::uint64_t> routine_hashes_;
};

}  // namespace braid::binary
