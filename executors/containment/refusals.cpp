#include <braid/executors/containment/refusals.hpp>

#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include <braid/base/path_text.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/emulator/protocol/quota.hpp>
#include <braid/framework/session.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

// Suggests --allow-write for the nearest folder that exists. Empty if that would open up the whole
// machine or the kernel's files, or if the flag cannot take its name.
std::string advice_on(const fs::path& path, std::string_view effect) {
  fs::path folder = path;
  for (std::error_code ignored; folder.has_relative_path() && !fs::is_directory(folder, ignored);) {
    folder = folder.parent_path();
  }
  const std::string& name = folder.native();
  if (!folder.has_relative_path() || belongs_to_kernel(name) ||
      name.find('\n') != std::string::npos) {
    return {};
  }
  return fmt::format("; --allow-write {} {}", shell_quoted(name), effect);
}

std::string describe(protocol::Refusal refusal, std::string_view subject, protocol::Quota quota) {
  switch (refusal) {
    case protocol::Refusal::write:
      return fmt::format("the target was kept from changing {}{}", quoted(subject),
                         advice_on(subject, "lets it"));
    case protocol::Refusal::diverted_write:
      return fmt::format("the target's change to {} stays in its scratch directory{}",
                         quoted(subject), advice_on(subject, "makes it real"));
    case protocol::Refusal::network:
      return fmt::format("the target was kept from {}; --allow-network lets it",
                         subject.empty() ? "using the network" : "reaching " + quoted(subject));
    case protocol::Refusal::other_process:
      return fmt::format(
          "the target was kept from calling {} on a process that is not its own; --no-containment "
          "lets it",
          printable(subject));
    case protocol::Refusal::lasting_object:
      return fmt::format(
          "the target was kept from calling {}, whose effect would outlast the run; "
          "--no-containment lets it",
          printable(subject));
    case protocol::Refusal::disk:
      return fmt::format(
          "a run reached its limit of {} MiB in {} files; --memory above {} raises the first, and "
          "--no-containment with --memory 0 lifts it",
          with_commas(quota.disk >> 20), with_commas(protocol::Quota::files), 4 * quota.disk >> 20);
    case protocol::Refusal::tasks:
      return fmt::format(
          "a run reached its limit of {} processes and threads; --no-containment lifts it",
          protocol::Quota::tasks);
    case protocol::Refusal::unknown:
      return fmt::format(
          "the target said {}; if it needs that, give --allow-write DIR or --allow-network",
          quoted(subject));
    case protocol::Refusal::memory:
      break;
  }
  return fmt::format("a run reached its limit of {} MiB of memory; --memory raises it",
                     with_commas(quota.memory >> 20));
}

}  // namespace

// The quota of disk follows that of memory, because scratch files are usually in memory too.
protocol::Quota quota_of(const Target& target) {
  const std::uint64_t memory = target.memory_mb.value_or(Target::default_memory_mb) << 20;
  return {memory, std::max<std::uint64_t>(memory, Target::default_memory_mb << 20) / 4};
}

void RefusalNotices::show(protocol::Refusal refusal, std::string_view subject) {
  const std::uint32_t bit = 1U << static_cast<unsigned>(refusal);
  if ((std::exchange(shown_, shown_ | bit) & bit) != 0) return;
  session_.notice("contained: " + describe(refusal, subject, quota_of(session_.settings.target)));
}

}  // namespace braid::executor_support
