#include <braid/emulator/tracer/helpers/recipe.hpp>

#include <memory>
#include <stdexcept>

#include <braid/emulator/tracer/tables.hpp>

namespace braid::runtime::tracer {
namespace {

using trace::vector_size;

// A bit for each byte of each source.
using Uses = std::array<std::uint32_t, trace::max_vector_sources>;

std::vector<Uses> uses_of_each(std::span<const trace::Node> steps) {
  std::vector<Uses> all(steps.size());
  for (std::size_t id = 1; id < steps.size(); ++id) {
    const trace::Node& step = steps[id];
    if (step.op == Op::input) {
      all[id][step.a / vector_size] =
          static_cast<std::uint32_t>(ones(step.length / 8U) << step.a % vector_size);
    }
    const std::array operands = {step.a, step.b, step.c};
    for (const NodeId operand : std::span(operands).first(operand_count(step.op))) {
      std::ranges::transform(all[id], all[operand], all[id].begin(), std::bit_or{});
    }
  }
  return all;
}

// Returns the offset of the source byte that `byte` is a copy of, if it is one.
std::optional<unsigned> origin_of(Term byte) {
  const trace::Node& step = byte.pool().node(byte.id());
  if (step.op == Op::input) return step.a;
  const bool is_whole_byte = step.op == Op::extract && step.low % 8 == 0 && step.length == 8;
  if (!is_whole_byte || byte.pool().node(step.a).op != Op::input) return std::nullopt;
  return byte.pool().node(step.a).a + step.low / 8U;
}

}  // namespace

Term VectorCall::lane(unsigned operand, unsigned width, unsigned position) const {
  const unsigned offset = position * width / 8;
  if (form_.knows_control && operand == form_.model->control) {
    std::uint64_t value = 0;
    std::memcpy(&value, &form_.control[offset], width / 8);
    return steps_.constant(value, width);
  }
  return steps_.append(Op::input, width, 0, width, (operand - 1) * vector_size + offset, 0, 0, 0);
}

Lanes VectorCall::read(unsigned operand, unsigned lane_width) const {
  Lanes lanes;
  for (unsigned position = 0; position < 8 * form_.size / lane_width; ++position) {
    lanes.push_back(lane(operand, lane_width, position));
  }
  return lanes;
}

Recipe::Recipe(const VectorForm& form) {
  const auto scratch =
      std::make_unique_for_overwrite<trace::Pool<trace::Node, trace::Recipe::max_steps>>();
  scratch->items[0] = {};
  TermPool terms(*scratch);
  VectorCall call(terms, form);
  const Lanes lanes = form.model->lanes(call);

  layout.lane_count = static_cast<std::uint16_t>(lanes.size());
  layout.lane_size = static_cast<std::uint16_t>(lanes[0].width() / 8);
  std::ranges::transform(lanes, layout.lanes.begin(),
                         [&](Term lane) { return static_cast<std::uint16_t>(terms.id_of(lane)); });
  steps.assign(scratch->items.begin(), scratch->items.begin() + scratch->size);

  const std::vector<Uses> step_uses = uses_of_each(steps);
  origins.fill(nowhere);
  for (unsigned at = 0; at < lanes.size() * layout.lane_size; ++at) {
    const Term lane = lanes[at / layout.lane_size];
    const unsigned low = 8 * (at % layout.lane_size);
    const Term byte = bits(lane, low, 8);
    if (!byte.symbolic() || upper_bound(lane) >> low == 0) continue;
    const std::optional<unsigned> origin = origin_of(byte);
    is_shuffle = is_shuffle && origin;
    origins[at] = static_cast<std::uint8_t>(origin.value_or(nowhere));
    for (std::size_t source = 0; source < uses.size(); ++source) {
      uses[source][at] = step_uses[lane.id()][source];
      source_sizes[source] =
          std::max<unsigned>(source_sizes[source], std::bit_width(uses[source][at]));
    }
  }
  if (terms.full()) throw std::logic_error("a vector model has too many steps");
}

}  // namespace braid::runtime::tracer
