#include <braid/binary/matching/descriptions.hpp>

#include <algorithm>
#include <utility>

#include <braid/binary/matching/hashing.hpp>

namespace braid::binary {
namespace {

using Node = CodeGraph::Node;
using Level = Description::Level;

constexpr unsigned instruction_weight = 2;
constexpr unsigned constant_weight = 4;  // Of a guard's constant, or of a string.

// A hash with its weight.
struct Evidence {
  std::uint64_t hash = 0;
  unsigned weight = 0;

  Evidence operator+(Evidence next) const {
    return {hash_of_numbers(hash, next.hash), weight + next.weight};
  }
};

// Calls `visit` with each dominator, the nearest first, until it returns false.
void walk_back(const Route& graph, Node node, unsigned most_steps, auto&& visit) {
  for (auto at = graph.dominator_of(node); at && most_steps > 0 && visit(*at); --most_steps) {
    at = graph.dominator_of(*at);
  }
}

// Hashes of a call's arguments. The compiler chooses the order of loading them, so each is a sum.
struct Arguments {
  std::uint64_t strings = 0;
  std::uint64_t formats = 0;
  std::uint64_t numbers = 0;
  bool name_source = false;

  [[nodiscard]] Evidence text() const {
    return {strings + formats, strings + formats != 0 ? constant_weight : 0};
  }
};

// A call that never returns also counts the arguments of the calls that print its message.
Arguments arguments_of(const Route& graph, Node call) {
  Arguments arguments{.name_source = graph[call].names_source};
  if (!graph.has_one_way_in(call)) return arguments;
  walk_back(graph, call, 32, [&](Node node) {
    const Step& step = graph[node];
    if (step.flow == Flow::call) return graph[call].is_final && graph.has_one_way_in(node);
    if (step.flow == Flow::jump && step.conditional) return false;
    (step.is_format ? arguments.formats : arguments.strings) += step.text;
    if (!step.compares) arguments.numbers += step.constants;
    arguments.name_source = arguments.name_source || step.names_source;
    return graph.has_one_way_in(node);
  });
  return arguments;
}

// The constant that a branch compares with, or the strings of the call whose result it tests.
std::uint64_t subject_of(const Route& graph, Node branch) {
  if (graph[branch].flow == Flow::jump && graph[branch].constants != 0)
    return graph[branch].constants;
  std::uint64_t subject = 0;
  bool compared = graph[branch].compares;
  walk_back(graph, branch, 48, [&](Node node) {
    const Step& step = graph[node];
    if (step.flow == Flow::call) subject = arguments_of(graph, node).strings;
    if (step.flow != Flow::next) return !compared && step.conditional;
    compared = compared || step.compares;
    if (compared) subject = step.constants;
    return subject == 0 && (!compared || step.compares || step.shape == 0);
  });
  return subject;
}

struct Guards {
  std::optional<Evidence> nearest;
  Evidence keys;  // The guards that require equality with a constant.
  bool nearest_is_key = false;
  bool reach_entry = false;
};

struct Guard {
  Condition condition;
  std::uint64_t subject;

  friend bool operator==(Guard, Guard) = default;
};

// What holds on the way from one step to the next, if a branch has just decided that.
std::optional<Guard> guard_between(const Route& graph, Node from, Node to) {
  while (graph[from].flow != Flow::jump || !graph[from].conditional) {
    const std::optional<Node> before = graph.dominator_of(from);
    if (graph[from].shape != 0 || !before || !graph.has_one_way_in(from)) return std::nullopt;
    to = std::exchange(from, *before);
  }
  const Condition taken = graph[from].condition;
  return Guard{to != from + 1 ? taken : opposite(taken), subject_of(graph, from)};
}

// A compiler may copy a test into each of the paths that lead to it.
std::optional<Guard> guard_before(const Route& graph, Node node, Node dominator) {
  if (graph.has_one_way_in(node)) {
    const bool branches = graph[dominator].flow == Flow::jump && graph[dominator].conditional;
    return branches ? guard_between(graph, dominator, node) : std::nullopt;
  }
  const std::vector<Node> ways = graph.graph().ways_into(node);
  const std::optional<Guard> guard = guard_between(graph, ways.front(), node);
  const auto agrees = [&](Node way) { return guard_between(graph, way, node) == guard; };
  return guard && guard->subject != 0 && std::ranges::all_of(ways, agrees) ? guard : std::nullopt;
}

Guards guards_of(const Route& graph, Node site) {
  constexpr unsigned most_keys = 3;
  Guards guards;
  unsigned keys = 0;
  const auto add = [&](Guard guard) {
    const Evidence evidence{hash_of_numbers(guard.condition, guard.subject),
                            guard.subject != 0 ? constant_weight : 1};
    const bool is_key = guard.condition == Condition::equal && guard.subject != 0;
    if (!guards.nearest) guards = {evidence, {}, is_key};
    if (!is_key) return;
    guards.keys = guards.keys + evidence;
    ++keys;
  };
  if (graph[site].conditional && graph[site].flow != Flow::jump) {
    add({graph[site].condition, subject_of(graph, site)});
  }
  Node below = site;
  walk_back(graph, site, 200, [&](Node node) {
    // The end of an earlier loop is no part of the condition.
    if (keys > 0 && graph.graph().loop_depth_of(node) > graph.graph().loop_depth_of(below))
      return false;
    if (const std::optional<Guard> guard = guard_before(graph, below, node)) add(*guard);
    below = node;
    return keys < most_keys && (keys == 0 || graph[node].flow != Flow::call);
  });
  guards.reach_entry = graph.graph().routine_of(below).begin == below;
  return guards;
}

// A number that is passed along with a source file's name is a line number, and is left out.
std::uint64_t hash_of_step(const Route& graph, Node node) {
  constexpr Node most_arguments = 12;
  const Step& step = graph[node];
  bool is_line = false;
  if (step.constants != 0 && !step.compares && !step.accesses) {
    const Node last = std::min(node + most_arguments, graph.graph().size() - 1);
    Node call = node;
    while (call < last && graph[call].flow == Flow::next) ++call;
    is_line = graph[call].flow == Flow::call && arguments_of(graph, call).name_source;
  }
  return is_line ? 0 : hash_of_numbers(step.shape, step.constants, step.text);
}

Evidence trail_of(const Route& graph, Node site, unsigned length) {
  Evidence trail;
  walk_back(graph, site, 10 * length, [&](Node node) {
    if (graph[node].shape != 0) trail = trail + Evidence{hash_of_step(graph, node), 1};
    return trail.weight < length;
  });
  return trail;
}

// Sites that differ in this have no description in common.
std::uint64_t kind_of(const Site& site) {
  enum Kind : std::uint8_t { loop, final_call, call, division, access, other };
  const Step& step = site.route[site.node];
  if (site.is_loop) return hash_of_numbers(loop);
  if (step.flow == Flow::call) {
    return step.is_final ? hash_of_numbers(final_call) : hash_of_numbers(call, step.text);
  }
  if (step.divides) return hash_of_numbers(division);
  if (step.accesses) return hash_of_numbers(access, step.constants);
  return hash_of_numbers(other, step.flow, step.shape);
}

Evidence body_of_loop(const Route& graph, Node header) {
  constexpr unsigned most_weight = 4;
  Evidence body;
  for (const Node node : graph.graph().loop_at(header)) {
    if (graph[node].shape == 0) continue;
    body = {body.hash + hash_of_step(graph, node), std::min(body.weight + 1, most_weight)};
  }
  return body;
}

// Routes that start with the same test are copies of one statement.
bool is_same_site(const Site& one, const Site& other) {
  if (one.node != other.node) return false;
  if (!one.route.start() || !other.route.start() ||
      one.route.start()->from == other.route.start()->from) {
    return true;
  }
  const Guards guards = guards_of(one.route, one.node);
  return guards.nearest_is_key && guards.keys.hash == guards_of(other.route, other.node).keys.hash;
}

}  // namespace

std::string_view plain_name(std::string_view symbol) {
  for (const char* suffix : {" [clone", ".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.",
                             ".llvm.", ".localalias"}) {
    symbol = symbol.substr(0, symbol.find(suffix));
  }
  // Rust starts a name with the crate's, which may be the file's, and ends it with a hash.
  constexpr std::size_t rust_hash_size = 19;
  const std::size_t hash = symbol.rfind("::h");
  if (hash == std::string_view::npos || symbol.size() - hash != rust_hash_size) return symbol;
  const std::size_t path = symbol.find("::");
  return symbol.substr(path, hash - path);
}

bool Descriptions::is_guarded(const Site& site) {
  return guards_of(site.route, site.node).nearest.has_value();
}

bool Descriptions::is_unconditional(Node call) const {
  const CodeGraph::Routine& owner = graph_.owner_of(call);
  for (Node node = owner.begin; node < owner.end; ++node) {
    if (graph_[node].is_final && node != call) return false;
  }
  return !is_guarded({call, Route(graph_)});
}

bool Descriptions::only_tests_argument(Node call) const {
  unsigned branches = 0;
  bool does_more = graph_[call].names_source;
  walk_back(Route(graph_), call, 64, [&](Node node) {
    const Step& step = graph_[node];
    const bool tests_for_zero = step.compares && !step.accesses && step.constants == 0;
    if (step.flow == Flow::jump && step.conditional) ++branches;
    does_more = does_more || (branches > 0 && step.shape != 0 && !tests_for_zero);
    return !does_more;
  });
  return branches == 1 && !does_more;
}

// Paths also meet after an ordinary `if`. Only those of merged statements each follow a key.
std::vector<Route> Descriptions::routes_to(Node node) const {
  std::vector<Route> routes = Route::all_to(graph_, node);
  const auto has_key = [&](const Route& route) { return guards_of(route, node).nearest_is_key; };
  if (!graph_[node].is_final && !std::ranges::all_of(routes, has_key)) routes.clear();
  return routes;
}

std::uint64_t Descriptions::hash_of_code(const CodeGraph::Routine& routine) {
  const auto [entry, is_new] = routine_hashes_.try_emplace(routine.begin);
  for (Node node = routine.begin; is_new && node < routine.end; ++node) {
    entry->second =
        hash_of_numbers(entry->second, hash_of_step(Route(graph_), node), graph_[node].flow);
  }
  return entry->second;
}

std::vector<Description> Descriptions::describe(const Site& site) {
  const Step& step = graph_[site.node];
  const bool is_call = step.flow == Flow::call && !site.is_loop;
  const Arguments arguments = is_call ? arguments_of(site.route, site.node) : Arguments{};
  const Guards guards = guards_of(site.route, site.node);
  const Evidence kind{kind_of(site), instruction_weight};
  const Evidence instruction =
      kind + (site.is_loop ? body_of_loop(site.route, site.node)
                           : Evidence{hash_of_step(site.route, site.node)} + arguments.text());

  std::vector<Description> all;
  const auto add = [&](Level level, Evidence evidence) {
    all.push_back({level, hash_of_numbers(level, evidence.hash), evidence.weight});
  };
  if (arguments.name_source && arguments.strings != 0 && step.names_source) {
    add(Level::assertion, kind + arguments.text());
  }
  if (guards.keys.weight > 0) {
    // A helper that prints the message may have been inlined, and its format with it.
    const std::uint64_t message = arguments.strings != 0 ? arguments.strings : arguments.formats;
    add(Level::gist, kind + Evidence{message} + guards.keys);
    add(Level::instruction, instruction + guards.keys);
  }
  const Evidence guarded =
      instruction + guards.keys + guards.nearest.value_or(Evidence{0, guards.reach_entry ? 1U : 0});
  add(Level::guarded, guarded);
  add(Level::near, guarded + trail_of(site.route, site.node, 6));
  add(Level::far, guarded + trail_of(site.route, site.node, 24));

  const CodeGraph::Routine& routine = graph_.routine_of(site.node);
  const Evidence position{hash_of_numbers(hash_of_code(routine), site.node - routine.begin)};
  add(Level::function, Evidence{guarded.hash, all.back().weight} + position);
  return all;
}

const Descriptions::Places& Descriptions::places_like(const Site& site) {
  const std::uint64_t kind = kind_of(site);
  const auto [entry, is_new] = by_kind_.try_emplace(kind);
  Places& places = entry->second;
  const auto add = [&](const Site& other) {
    for (const Description& each : describe(other)) places[each.hash].push_back(other);
  };
  for (Site other{0, Route(graph_), site.is_loop}; is_new && other.node < graph_.size();
       ++other.node) {
    if (site.is_loop ? !graph_.is_loop_header(other.node) : kind_of(other) != kind) continue;
    add(other);
    if (site.is_loop) continue;
    for (const Route& route : routes_to(other.node)) add({other.node, route});
  }
  return entry->second;
}

std::vector<Description> Descriptions::of(const Site& site) {
  const Places& places = places_like(site);
  const CodeGraph::Routine& owner = graph_.owner_of(site.node);
  std::vector<Description> all = describe(site);
  for (Description& description : all) {
    for (const Site& other : places.at(description.hash)) {
      // Inlining copies an assertion, with its line.
      const bool is_copy =
          description.level == Level::assertion && arguments_of(other.route, other.node).numbers ==
                                                       arguments_of(site.route, site.node).numbers;
      if (is_copy || is_same_site(other, site)) continue;
      const CodeGraph::Routine& others = graph_.owner_of(other.node);
      description.unique_in_module = false;
      if (plain_name(others.function->name) != plain_name(owner.function->name)) continue;
      description.unique_by_name = false;
      description.unique_in_function = &others != &owner;
      if (!description.unique_in_function) break;
    }
  }
  return all;
}

}  // namespace braid::binary
