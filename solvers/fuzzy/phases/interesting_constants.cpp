// Writes each of the goal's constants, and its two neighbours, into each input group: in both byte
// orders, and over the group's low bytes alone if it is that short.
#include <braid/solvers/fuzzy/phases.hpp>
#include <braid/solvers/fuzzy/search.hpp>

namespace braid::solvers::phases {
namespace {

Value byte_swapped(Value value, unsigned width) {
  Value swapped = 0;
  for (unsigned low = 0; low < width; low += 8) swapped = swapped << 8 | (value >> low & 0xff);
  return swapped;
}

void try_encodings(Search& search, const InputGroup& group, Value constant) {
  search.propose(group, constant);
  if (group.width() == 8) return;
  search.propose(group, byte_swapped(constant, group.width()));
  const unsigned own_width = (bit_length(constant) + 7) / 8 * 8;
  const Value above = search.get(group) & ~ones(own_width);
  if (above != 0) search.propose(group, above | constant);
}

}  // namespace

void interesting_constants(Search& search) {
  for (const Value constant : search.analysis().constants) {
    for (const InputGroup& group : search.analysis().groups) {
      if (search.finished()) return;
      for (const Value variant : {constant, constant + 1, constant - 1}) {
        try_encodings(search, group, variant);
      }
    }
  }
}

}  // namespace braid::solvers::phases
