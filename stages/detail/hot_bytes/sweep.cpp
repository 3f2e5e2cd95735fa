#include <braid/stages/detail/hot_bytes/sweep.hpp>

#include <array>
#include <bitset>

namespace braid::hot_bytes {
namespace {

constexpr std::size_t first_tries = 8;
constexpr std::size_t tries_per_find = 12;

struct Sweep {
  std::size_t offset = 0;
  std::size_t tries = first_tries;
  std::bitset<256> tried{};
};

// The byte may be a set of flags, a count, or a tag whose other values are near its own.
std::uint8_t some_value(std::uint8_t own, Random& random) {
  constexpr std::array<std::uint8_t, 4> extremes = {0, 0x7f, 0x80, 0xff};
  const std::size_t step = random.between(1, std::size_t{2} << random.below(4));
  switch (random.below(8)) {
    case 0:
    case 1:
      return static_cast<std::uint8_t>(own ^ 1U << random.below(8));
    case 2:
    case 3:
      return static_cast<std::uint8_t>(random.below(std::size_t{4} << random.below(5)));
    case 4:
      return static_cast<std::uint8_t>(own + step);
    case 5:
      return static_cast<std::uint8_t>(own - step);
    case 6:
      return random.pick(extremes);
    default:
      return random.byte();
  }
}

}  // namespace

void sweep(const Bytes& input, std::span<const std::size_t> offsets, const Runner& run,
           Random& random) {
  std::vector<Sweep> sweeps;
  for (const std::size_t offset : offsets) sweeps.emplace_back(offset).tried.set(input[offset]);
  for (;;) {
    std::vector<Bytes> batch;
    std::vector<Sweep*> owners;
    for (Sweep& each : sweeps) {
      while (each.tries > 0 && !each.tried.all()) {
        const std::uint8_t value = some_value(input[each.offset], random);
        if (each.tried[value]) continue;
        each.tried.set(value);
        --each.tries;
        batch.emplace_back(input)[each.offset] = value;
        owners.push_back(&each);
      }
    }
    if (batch.empty()) return;
    run(batch, [&](const Result& result) {
      if (result.is_find) owners[result.position]->tries += tries_per_find;
    });
  }
}

}  // namespace braid::hot_bytes
