#include <braid/stages/detail/custom/custom_mutators.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

// As afl-fuzz does, for mutators that cannot read its state.
void describe_campaign(const Settings& settings) {
  const std::vector<std::string>& command = settings.target.command;
  const std::string arguments = fmt::to_string(fmt::join(std::span(command).subspan(1), " "));
  const std::filesystem::path out = std::filesystem::path(settings.output) / settings.instance;
  setenv("AFL_CUSTOM_INFO_PROGRAM", command.front().c_str(), 1);
  setenv("AFL_CUSTOM_INFO_PROGRAM_ARGV", arguments.c_str(), 1);
  setenv("AFL_CUSTOM_INFO_PROGRAM_INPUT", settings.target.file.c_str(), 1);
  setenv("AFL_CUSTOM_INFO_OUT", out.c_str(), 1);
}

void check_usable(const custom::Mutator& mutator) {
  if (mutator.has_fuzz_send) {
    throw UsageError(
        fmt::format("the custom mutator {} sends inputs itself, with fuzz_send, which Braid cannot "
                    "follow; take that out, and give a server its input with --socket",
                    quoted(mutator.name)));
  }
  if (!mutator.fuzz && !mutator.havoc_mutation && !mutator.post_process && !mutator.trims() &&
      !mutator.post_run && !mutator.queue_new_entry) {
    throw UsageError(
        fmt::format("the custom mutator {} does nothing; it needs a function such as fuzz",
                    quoted(mutator.name)));
  }
}

}  // namespace

void CustomMutators::start(const Session& session) {
  constexpr std::size_t usual_percentage = 6;
  const Settings& settings = session.settings;
  if (!are_wanted(settings) || !settings.files_to_judge.empty()) return;
  describe_campaign(settings);
  Random random(settings.random_seed.value_or(0));
  const auto seed = [&] { return static_cast<std::uint32_t>(random.next()); };
  for (const std::string& path : settings.mutator_libraries) {
    mutators_.push_back(custom::load_library(path, seed(), settings.target.max_len));
  }
  if (!settings.python_mutator.empty()) {
    mutators_.push_back(custom::load_python_module(settings.python_mutator, seed()));
  }
  for (std::size_t position = 0; position < mutators_.size(); ++position) {
    const custom::Mutator& mutator = mutators_[position];
    check_usable(mutator);
    session.notice("using the custom mutator " + quoted(mutator.name));
    if (!mutator.havoc_mutation) continue;
    const auto& probability = mutator.havoc_mutation_probability;
    havoc_shares_.insert(havoc_shares_.end(), probability ? probability() : usual_percentage,
                         position);
  }
}

bool CustomMutators::any_trims() const {
  return std::ranges::any_of(mutators_, &custom::Mutator::trims);
}

PostProcessor CustomMutators::post_processor() const {
  const auto has_one = [](const custom::Mutator& each) { return each.post_process != nullptr; };
  if (std::ranges::none_of(mutators_, has_one)) return {};
  return [this](Bytes& rendering) {
    for (const custom::Mutator& mutator : mutators_) {
      if (mutator.post_process && !rendering.empty()) rendering = mutator.post_process(rendering);
    }
    return !rendering.empty();
  };
}

std::size_t CustomMutators::havoc_percentage() const { return havoc_shares_.size(); }

bool CustomMutators::havoc(Bytes& input, Random& random, std::size_t max_size) const {
  if (havoc_shares_.empty()) return false;
  Bytes mutant = mutators_[random.pick(havoc_shares_)].havoc_mutation(input, max_size);
  if (mutant.empty() || mutant.size() > max_size) return false;
  input = std::move(mutant);
  return true;
}

}  // namespace braid
