#include <braid/emulator/tracer/helpers/vectors.hpp>

namespace braid::runtime::tracer {
namespace {

using trace::vector_size;

// The cache needs a limit, because each value of a shuffle's control operand is a new recipe.
constexpr std::size_t max_known_recipes = 1 << 12;

// Returns a bit for each symbolic cell. A table replaces shifts so that the loop is vectorised.
std::uint32_t symbolic_bytes(const trace::VectorCells& cells) {
  static constexpr auto bits = [] {
    std::array<std::uint32_t, vector_size> each{};
    for (unsigned byte = 0; byte < vector_size; ++byte) each[byte] = 1U << byte;
    return each;
  }();
  std::uint32_t mask = 0;
  for (unsigned byte = 0; byte < vector_size; ++byte) {
    mask |= bits[byte] & -std::uint32_t{cells[byte].symbolic()};
  }
  return mask;
}

}  // namespace

void VectorOperands::take(ShadowMemory& memory, const TraceCpu& cpu, const Helper& helper) {
  destination = cpu.operands[0].value;
  source_count = static_cast<unsigned>(std::countr_one(helper.pointers)) - 1;
  const bool has_immediate = helper.operands > source_count + 1;
  immediate = has_immediate ? static_cast<std::uint32_t>(cpu.operands[source_count + 1].value) : 0;
  size = written = helper.model.vector_size;
  symbolic = {};
  if (helper.model.has_descriptor) {
    size = std::min(bridge_vector_size(immediate), vector_size);
    written = bridge_vector_capacity(immediate);
  }
  for (unsigned source = 0; source < source_count; ++source) {
    memory.read(cpu.operands[source + 1].value, cells[source]);
    symbolic[source] = symbolic_bytes(cells[source]) & static_cast<std::uint32_t>(ones(size));
  }
}

std::size_t Vectors::Hash::operator()(const VectorForm& form) const {
  std::size_t hash = reinterpret_cast<std::uintptr_t>(form.model) + form.immediate;
  for (const auto word : std::bit_cast<std::array<std::uint64_t, vector_size / 8>>(form.control)) {
    hash = 31 * hash + word;
  }
  return hash;
}

void Vectors::start_run(bool records_shuffles) {
  records_shuffles_ = records_shuffles;
  ++run_;
  recipes_ = steps_ = 0;
}

Vectors::Known& Vectors::look_up(const TraceCpu& cpu, const Helper& helper,
                                 const VectorOperands& operands) {
  const HelperModel* const model = &helper.model;
  if (model->control != 0 && operands.symbolic[model->control - 1] == 0) {
    VectorForm form{model, operands.size, operands.immediate, true};
    std::memcpy(form.control.data(), host_bytes(cpu.operands[model->control].value), form.size);
    return look_up(form);
  }
  Recent& recent =
      recent_[(reinterpret_cast<std::uintptr_t>(model) + operands.immediate) * golden_ratio >> 56];
  if (recent.model != model || recent.immediate != operands.immediate) [[unlikely]] {
    recent = {model, operands.immediate, &look_up({model, operands.size, operands.immediate})};
  }
  return *recent.known;
}

Vectors::Known& Vectors::look_up(const VectorForm& form) {
  if (known_.size() == max_known_recipes) {
    known_.clear();
    recent_ = {};
  }
  return known_.try_emplace(form, form).first->second;
}

std::optional<std::uint32_t> Vectors::publish(Known& known) {
  if (known.run == run_) return known.number;
  const std::vector<trace::Node>& steps = known.recipe.steps;
  if (recipes_ == decltype(shared_.recipes)::capacity ||
      steps.size() > decltype(shared_.steps)::capacity - steps_) {
    return std::nullopt;
  }
  known.run = run_;
  known.number = recipes_;
  known.recipe.layout.first_step = steps_;
  shared_.recipes.items[recipes_] = known.recipe.layout;
  std::ranges::copy(steps, &shared_.steps.items[steps_]);
  steps_ += static_cast<std::uint32_t>(steps.size());
  shared_.steps.size.store(steps_, std::memory_order_release);
  shared_.recipes.size.store(++recipes_, std::memory_order_release);
  return known.number;
}

void Vectors::apply(TraceCpu& cpu, const Helper& helper, const VectorOperands& operands) {
  Known& known = look_up(cpu, helper, operands);
  const Recipe& recipe = known.recipe;
  std::optional<std::uint32_t> number;
  if (!recipe.is_shuffle || records_shuffles_) {
    // Checking the sources against their cells would cost more than all the rest, so it is usually
    // skipped. A stale cell cannot spoil the path, which omits conditions that the input violates.
    static constexpr decltype(recipe.source_sizes) nothing{};
    number = recorder_.append_vector(
        publish(known), std::span(operands.cells).first(operands.source_count), &cpu.operands[1],
        records_shuffles_ ? recipe.source_sizes : nothing);
  }
  if (number) {
    cpu.helper_pending = trace_pending_vector;
    cpu.pending_vector = *number;
  }

  trace::VectorCells result;
  if (recipe.is_shuffle) {
    for (unsigned byte = 0; byte < vector_size; ++byte) {
      const unsigned origin = recipe.origins[byte];
      result[byte] = operands.cells[origin / vector_size][origin % vector_size];
    }
  } else if (number) {
    const Cell first = Cell::of_vectors(*number * vector_size);
    const auto [a, b, c] = operands.symbolic;
    for (unsigned byte = 0; byte < vector_size; ++byte) {
      const std::uint32_t used =
          (recipe.uses[0][byte] & a) | (recipe.uses[1][byte] & b) | (recipe.uses[2][byte] & c);
      result[byte] = used != 0 ? first + byte : Cell{};
    }
  }
  write(operands, result);
}

void Vectors::write(const VectorOperands& operands, const trace::VectorCells& result) {
  ShadowMemory& memory = recorder_.memory();
  memory.write(operands.destination, operands.size, [&](unsigned byte) { return result[byte]; });
  if (operands.written > operands.size) {
    memory.clear(operands.destination + operands.size, operands.written - operands.size);
  }
}

void Vectors::finish(const TraceCpu& cpu) {
  trace::VectorBytes& value = shared_.vectors.items[cpu.pending_vector].value;
  std::memcpy(value.data(), host_bytes(cpu.operands[0].value), value.size());
}

}  // namespace braid::runtime::tracer
