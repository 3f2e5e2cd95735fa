// Reads a [[variant]] table, which a sweep makes into several variants. All throw ExperimentError.
#pragma once

#include <vector>

#include "ablate/experiment/experiment.hpp"
#include "ablate/experiment/setting.hpp"

namespace braid::ablate {

// Adds to `variants`.
void read_variants(const Setting& table, Budget budget, std::vector<Variant>& variants);

// The table's `env`, as NAME=VALUE.
[[nodiscard]] std::vector<Word> read_environment(const Setting& table);

// Checks the name of a key that defines a placeholder.
void check_placeholder_name(const Setting& setting);

}  // namespace braid::ablate
