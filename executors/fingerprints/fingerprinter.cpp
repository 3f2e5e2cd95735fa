#include <braid/executors/fingerprints/fingerprinter.hpp>

#include <algorithm>
#include <ranges>
#include <set>

#include <braid/binary/matching/hashing.hpp>

namespace braid::detail {
namespace {

using namespace binary;
using Spot = ProgramCode::Spot;

constexpr std::size_t longest_chain = 8;
constexpr unsigned most_callers = 3;

// The scope within which a fingerprint's description is unique. If both builds have symbols, the
// names of functions decide. Code alone counts only if either build is stripped.
enum class Scope : std::uint8_t {
  build,
  assertion,
  stripped_module,
  module_with_symbols,
  function,
  callee_of_function,  // For a function that another build inlines.
  call,
  source,
};

bool is_cut_off(const Crash& crash) {
  return crash.cause == FindingKind::hang || crash.cause == FindingKind::out_of_memory;
}

bool is_deliberate(const Crash& crash) {
  return crash.cause == FindingKind::panic || crash.cause == FindingKind::exit_status ||
         (crash.cause == FindingKind::signal &&
          (crash.kind == CrashKind::abort || crash.kind == CrashKind::illegal_instruction));
}

// "libpng" for libpng16.so.16.39.0. A program may be called anything.
std::uint64_t hash_of_library(std::string_view name) {
  const std::size_t suffix = name.find(".so");
  if (suffix == std::string_view::npos) return 0;
  return hash_of_text(name.substr(0, name.substr(0, suffix).find_last_not_of("0123456789.-_") + 1));
}

// 0 without a symbol.
std::uint64_t name_of_owner(const Spot& spot) {
  const Function& function = *spot.owner().function;
  return function.has_symbol ? hash_of_text(plain_name(function.name)) : 0;
}

std::uint64_t hash_of_cause(const Crash& crash) {
  // Without a location, the group's id is a hash of just the cause, the signal and the kind.
  Crash anywhere = crash;
  anywhere.location = anywhere.variant = 0;
  return anywhere.group();
}

// The frame at which a description starts: the blamed one, or one of the outermost helpers that it
// called, since a helper may fail in several ways.
std::size_t first_telling_frame(const Crash& crash) {
  const Stack& stack = crash.stack;
  auto first = std::ranges::find(stack, crash.location, &Frame::location);
  if (first == stack.end()) first = std::ranges::find(stack, false, &Frame::in_runtime);
  // A panic's helpers belong to the language, and say nothing of the bug.
  unsigned helpers = crash.cause == FindingKind::panic ? 0 : most_callers - 1;
  for (; helpers > 0 && first != stack.begin() && !std::prev(first)->in_runtime; --helpers) --first;
  return static_cast<std::size_t>(first - stack.begin());
}

Site site_at(const Spot& spot, Fingerprinter::Edges edges) {
  std::vector<Route> routes = spot.region->descriptions.routes_to(spot.node);
  std::erase_if(routes, [&](const Route& route) {
    const std::pair edge(spot.location_of(route.start()->from),
                         spot.location_of(route.start()->to));
    return std::ranges::find(edges, edge) == edges.end();
  });
  return {spot.node, routes.size() == 1 ? routes.front() : Route(spot.region->graph)};
}

bool only_passes_on(const Site& site) {
  return site.route[site.node].flow == Flow::call && !Descriptions::is_guarded(site);
}

std::uint64_t hash_of_route(const Site& site) {
  const std::optional<Route::Turn>& start = site.route.start();
  return start ? site.route[start->from].offset : 0;
}

void seal(Fingerprints& list, std::uint64_t cause) {
  for (std::uint64_t& each : list) each = hash_of_numbers(cause, each);
  std::ranges::sort(list);
  list.erase(std::ranges::unique(list).begin(), list.end());
}

}  // namespace

bool Fingerprinter::Link::calls_directly(const Link& callee) const {
  return spot.region == callee.spot.region &&
         spot.step().target == callee.spot.owner().function->begin;
}

std::optional<std::uint64_t> Fingerprinter::Link::outline(bool in_known_function) const {
  for (const Description& each : spot.region->descriptions.of(site)) {
    const bool is_telling =
        each.level == Description::Level::function ||
        (each.level >= Description::Level::guarded && each.weight >= Description::conclusive);
    if (is_telling && (in_known_function ? each.unique_in_function : each.unique_in_module)) {
      return each.hash;
    }
  }
  return std::nullopt;
}

// Where the run failed within a standard library, if the call of that library has been blamed.
std::optional<Fingerprinter::Link> Fingerprinter::library_site(const Crash& crash, Edges edges) {
  const auto helpers = crash.stack | std::views::reverse;
  const auto frame = std::ranges::find(helpers, true, &Frame::is_helper);
  if (is_cut_off(crash) || frame == helpers.end() || !frame->in_runtime) return std::nullopt;
  const std::optional<Spot> spot = code_.spot_at(frame->location);
  if (!spot) return std::nullopt;
  Link link{*spot, site_at(*spot, edges)};
  if (crash.cause == FindingKind::panic && only_passes_on(link.site)) return std::nullopt;
  return link;
}

// A helper that only ends the program is left out, since another build may have inlined it.
std::vector<Fingerprinter::Link> Fingerprinter::chain_from(const Crash& crash, std::size_t first,
                                                           Edges edges) {
  std::vector<Link> chain;
  for (const Frame& frame : std::span(crash.stack).subspan(first)) {
    if (frame.in_runtime || chain.size() == longest_chain) break;
    const std::optional<Spot> spot = code_.spot_at(frame.location);
    if (!spot || (frame.guessed && !chain.empty())) break;
    chain.push_back({*spot, site_at(*spot, edges), frame.is_helper});
  }
  const auto ends_program = [&](const Link& link) {
    return link.spot.step().is_final && crash.cause != FindingKind::sanitizer && !is_cut_off(crash);
  };
  while (chain.size() > 1 && ends_program(chain[0])) {
    const auto [region, node] = chain[0].spot;
    if (region->descriptions.only_tests_argument(node)) chain[0].needs_caller = true;
    if (!region->descriptions.is_unconditional(node) || !ends_program(chain[1])) break;
    chain.erase(chain.begin());
  }
  return chain;
}

std::vector<Fingerprinter::Link> Fingerprinter::chain_of_crash(const Crash& crash, Edges edges) {
  const std::size_t first = first_telling_frame(crash);
  if (library_site(crash, edges)) return chain_from(crash, first, edges);
  // Every panic passes through the same functions, up to the one that decided on it.
  for (std::size_t index = first; crash.cause == FindingKind::panic && index < crash.stack.size();
       ++index) {
    std::vector<Link> chain = chain_from(crash, index, edges);
    if (!chain.empty() && !only_passes_on(chain[0].site)) return chain;
  }
  return chain_from(crash, first, edges);
}

std::vector<std::vector<Fingerprinter::Link>> Fingerprinter::chains_of(const Crash& crash,
                                                                       Edges edges) {
  const Stack& stack = crash.stack;
  const std::optional<Spot> blamed = code_.spot_at(crash.location);
  if (!is_cut_off(crash) && crash.kind != CrashKind::stack_overflow) {
    return {chain_of_crash(crash, edges)};
  }
  std::vector<std::vector<Link>> chains;
  std::set<CodeLocation> seen;
  for (std::size_t index = 0; blamed && index < stack.size(); ++index) {
    const CodeLocation location = stack[index].location;
    if (module_of(location) != module_of(crash.location) || !seen.insert(location).second) continue;
    std::vector<Link> chain = chain_from(crash, index, edges);
    if (chain.empty() || &chain[0].spot.owner() != &blamed->owner()) continue;
    if (is_cut_off(crash)) {
      const CodeGraph& graph = blamed->region->graph;
      chain[0] = {*blamed, {blamed->node, Route(graph), graph.is_loop_header(blamed->node)}};
      return {chain};
    }
    // Any instruction may be the one to reach the end of the stack, but the calls are the cause.
    if (index > 0) chain.erase(chain.begin() + 1, chain.end());
    chains.push_back(std::move(chain));
  }
  return chains;
}

// The fingerprints of a call that is on the way to a site.
Fingerprints Fingerprinter::of_call(Chain chain, unsigned depth) {
  const Spot& spot = chain[0].spot;
  Fingerprints found;
  for (const Description& each : spot.region->descriptions.of(chain[0].site)) {
    if (chain[0].needs_caller || found.size() == most_callers) break;
    if (each.level == Description::Level::gist) continue;
    if (each.unique_in_module && each.weight >= Description::conclusive) {
      found.push_back(each.hash);
    } else if (each.unique_by_name && each.weight >= Description::sufficient &&
               name_of_owner(spot) != 0) {
      found.push_back(hash_of_numbers(name_of_owner(spot), each.hash));
    }
  }
  return found.empty() ? by_caller(chain, depth + 1) : found;
}

Fingerprints Fingerprinter::by_caller(Chain chain, unsigned depth) {
  if (chain.size() < 2 || depth == most_callers) return {};
  const auto& [spot, site, needs_caller] = chain[0];
  // A call through a pointer may as well enter a look-alike.
  const bool is_direct = chain[1].calls_directly(chain[0]);
  const Fingerprints calls = of_call(chain.subspan(1), depth);
  Fingerprints found;
  for (const Description& each : spot.region->descriptions.of(site)) {
    const bool is_whole = each.level == Description::Level::function;
    if (each.level == Description::Level::gist || each.level == Description::Level::far ||
        !(is_direct ? each.unique_in_function : each.unique_in_module) ||
        (each.weight < Description::sufficient && !is_whole)) {
      continue;
    }
    // Through a pointer, only a name tells a function from one that has taken its place.
    const std::uint64_t name = is_direct ? 0 : name_of_owner(spot);
    for (const auto call : calls) {
      found.push_back(hash_of_numbers(Scope::call, each.hash, name, call));
    }
  }
  return found;
}

void Fingerprinter::add_by_code(Chain chain, Identity& identity) {
  const Spot& spot = chain[0].spot;
  const std::uint64_t name = name_of_owner(spot);
  const std::uint64_t caller = chain.size() > 1 ? name_of_owner(chain[1].spot) : 0;
  const std::uint64_t library = hash_of_library(spot.region->file.module.name);
  const bool is_call = spot.step().flow == Flow::call;
  const Scope module = name != 0 ? Scope::module_with_symbols : Scope::stripped_module;
  for (const Description& each : spot.region->descriptions.of(chain[0].site)) {
    const auto in = [&](Scope scope, std::uint64_t function = 0) {
      return hash_of_numbers(scope, library, function, each.hash);
    };
    if (each.level == Description::Level::assertion) {
      if (each.unique_in_module) identity.add(in(Scope::assertion));
      continue;
    }
    const bool is_whole = each.level == Description::Level::function;
    if (name != 0 && each.unique_by_name && (each.weight >= Description::sufficient || is_whole)) {
      identity.add(in(Scope::function, name));
    }
    if (!each.unique_in_module || each.weight < Description::conclusive) continue;
    if (name != 0 && caller != 0) {
      identity.listed.push_back(in(Scope::callee_of_function, caller));
      identity.sought.push_back(in(Scope::function, caller));
    }
    if (name != 0) identity.sought.push_back(in(Scope::callee_of_function, name));
    if (each.level == Description::Level::gist && !is_call) continue;
    identity.listed.push_back(in(module));
    identity.sought.push_back(in(Scope::stripped_module));
    if (name == 0) identity.sought.push_back(in(Scope::module_with_symbols));
  }
}

// `callees` is a hash of the sites that the chain's first call has led to, or 0.
void Fingerprinter::add_chain(Chain chain, std::uint64_t callees, bool is_sought,
                              Identity& identity) {
  Identity found;
  if (!chain[0].needs_caller) add_by_code(chain, found);
  for (const std::uint64_t each : by_caller(chain, 0)) found.add(each);
  for (const auto each : found.listed) identity.listed.push_back(hash_of_numbers(callees, each));
  if (!is_sought) return;
  for (const auto each : found.sought) identity.sought.push_back(hash_of_numbers(callees, each));
}

// Without a symbol, a small function with several callers may be a library's, such as `vector::at`.
// An abort in it then identifies a bug only together with the call. The next build may have more
// callers than this one, so the calls of small functions are always listed.
void Fingerprinter::add_deliberate_end(Chain chain, std::uint64_t callees, Identity& identity) {
  constexpr std::size_t most_calls = 4;
  constexpr CodeGraph::Node most_steps_of_small_function = 150;
  std::vector<std::uint64_t> below = {callees};
  std::size_t first_sought = 0;
  const bool is_assertion = chain[0].spot.step().names_source;
  for (std::size_t depth = 0; !is_assertion && depth < most_calls && depth + 1 < chain.size();
       ++depth) {
    const Link& link = chain[depth];
    const CodeGraph::Routine& owner = link.spot.owner();
    if (owner.end - owner.begin > most_steps_of_small_function) break;
    // A call through a pointer, as of Rust's `main`, is the same for every bug below it.
    if (chain[depth + 1].spot.step().target == 0) break;
    // Otherwise the function that was called has jumped here.
    const bool is_direct = chain[depth + 1].calls_directly(link);
    const std::optional<std::uint64_t> outline = link.outline(is_direct);
    if (!outline) break;
    below.push_back(hash_of_numbers(below.back(), *outline));
    if (!owner.function->has_symbol && !link.needs_caller &&
        (!is_direct || link.spot.region->graph.callers_of(owner) > 1)) {
      first_sought = depth + 1;
    }
  }
  for (std::size_t depth = 0; depth < below.size(); ++depth) {
    add_chain(chain.subspan(depth), below[depth], depth >= first_sought, identity);
  }
}

Identity Fingerprinter::identify(const Crash& crash, std::span<const std::vector<Link>> chains,
                                 const std::optional<Link>& in_library) {
  Identity identity;
  const bool has_site = chains.size() == 1 && !chains[0].empty();
  const std::uint64_t route = has_site ? hash_of_route(chains[0][0].site) : 0;
  const ProgramCode::File* file = code_.file_at(crash.location);
  identity.add(hash_of_numbers(Scope::build, crash.group(), route,
                               file != nullptr ? file->content_hash : 0));

  const std::uint64_t callees = in_library ? in_library->outline(true).value_or(0) : 0;
  for (const std::vector<Link>& chain : chains) {
    if (chain.empty()) continue;
    const Spot& spot = chain[0].spot;
    if (is_deliberate(crash)) {
      add_deliberate_end(chain, callees, identity);
    } else {
      add_chain(chain, callees, true, identity);
    }
    if (crash.kind == CrashKind::stack_overflow && name_of_owner(spot) != 0) {
      identity.add(hash_of_numbers(Scope::function, name_of_owner(spot)));
    }
  }
  // Merged statements share one source line, which therefore does not identify the bug.
  const auto is_merged = [](const Link& link) {
    return !link.spot.region->descriptions.routes_to(link.spot.node).empty();
  };
  if (!is_cut_off(crash) && crash.kind != CrashKind::stack_overflow && has_site &&
      std::ranges::none_of(chains[0], is_merged)) {
    // A deliberate end may pass through helpers, which are the same for different bugs.
    const bool is_fault = crash.cause == FindingKind::signal && crash.kind != CrashKind::abort;
    if (const auto text = source_.hash_of(crash.stack, is_fault ? 2 : longest_chain, code_)) {
      identity.add(hash_of_numbers(Scope::source, *text));
    }
  }
  seal(identity.listed, hash_of_cause(crash));
  seal(identity.sought, hash_of_cause(crash));
  // The group's id is sought but not listed, since the next build may have another bug at this
  // offset.
  identity.sought.push_back(crash.group());
  return identity;
}

const Identity& Fingerprinter::identity_of(const Crash& crash, Edges edges) {
  const std::vector<std::vector<Link>> chains = chains_of(crash, edges);
  std::uint64_t key = crash.group();
  for (const Frame& frame : crash.stack) key = hash_of_numbers(key, frame.location);
  for (const std::vector<Link>& chain : chains) {
    for (const Link& link : chain) key = hash_of_numbers(key, hash_of_route(link.site));
  }
  const std::optional<Link> in_library = library_site(crash, edges);
  if (in_library) key = hash_of_numbers(key, hash_of_route(in_library->site));
  if (!known_.contains(key)) known_[key] = identify(crash, chains, in_library);
  return known_[key];
}

}  // namespace braid::detail
