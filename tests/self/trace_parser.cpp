// The input is a list of items: a letter that names a pool, and then the start of an item of it.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include <braid/observers/trace_reader.hpp>

#include "parsers.hpp"

namespace braid::self {
namespace {

constexpr std::size_t input_size = 16;

template <class Pool>
void append(Pool& pool, ByteView& rest, std::size_t size = sizeof(Pool::items[0])) {
  auto& item = pool.items[pool.size++];
  item = {};
  size = std::min(size, rest.size());
  if (size > 0) std::memcpy(static_cast<void*>(&item), rest.data(), size);
  rest = rest.subspan(size);
}

void fill(trace::Pools& pools, ByteView rest) {
  pools.clear();
  while (!rest.empty()) {
    const std::uint8_t letter = rest.front();
    rest = rest.subspan(1);
    if (letter == 'n') append(pools.nodes, rest);
    if (letter == 'q') append(pools.queries, rest);
    if (letter == 'r') append(pools.recipes, rest);
    if (letter == 's') append(pools.steps, rest);
    if (letter == 't') append(pools.tables, rest, offsetof(trace::Table, values) + 32);
    if (letter == 'u') append(pools.sources, rest);
    if (letter == 'v') append(pools.vectors, rest);
  }
}

void allowing_damage(auto&& read) try { read(); } catch (const solvers::QueryError&) {
  return;
}

}  // namespace

void trace_pools(ByteView input) {
  static auto& pools = *static_cast<trace::Pools*>(mmap(
      nullptr, sizeof(trace::Pools), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  fill(pools, input);

  solvers::ExprPool expressions;
  solvers::Seed seed(view_of("0123456789abcdef"));
  TraceReader reader(pools, expressions, input_size);
  for (std::uint32_t index = 0; index < count_queries(pools); ++index) {
    const TracedQuery query = read_query(pools, index);
    insist(query.kind <= trace::QueryKind::trap);
    allowing_damage([&] { std::ignore = seed.value(reader.expression(query.node)); });
  }
  allowing_damage([&] { std::ignore = reader.mismatches(seed); });
}

}  // namespace braid::self
