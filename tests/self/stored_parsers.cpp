#include <algorithm>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/cluster/detail/address.hpp>
#include <braid/cluster/detail/manifest.hpp>
#include <braid/cluster/detail/message.hpp>
#include <braid/framework/command_line/dictionary.hpp>
#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/saved_state.hpp>
#include <braid/framework/store/status_files.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/team/journal.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/solvers/expr/pool.hpp>
#include <braid/solvers/z3/script.hpp>

#include "parsers.hpp"

namespace braid::self {
namespace {

using namespace detail;
using namespace framework;

// A refusal is fine, so long as it cannot drive the user's terminal.
void allowing_refusal(auto&& parse) try { parse(); } catch (const UsageError& error) {
  insist(printable(error.what()) == error.what());
}

// The hash that guards the file `state` would stop every mutant.
Bytes with_hash(ByteView payload) {
  struct {
    std::uint64_t hash;
    Bytes payload;
    void persist(Archive& archive) { archive(hash, payload); }
  } file{content_hash(payload), {payload.begin(), payload.end()}};
  return Archive::save(file);
}

}  // namespace

void dictionary(ByteView input) {
  allowing_refusal([&] {
    for (const Bytes& token : parse_dictionary(text_of(input), "file", 1).tokens) {
      insist(!token.empty() && token.size() <= Dictionary::longest_token);
    }
  });
}

void state(ByteView input) {
  std::ignore = SavedState::decode(input);
  const auto saved = SavedState::decode(with_hash(input));
  if (!saved) return;
  std::tuple<EntryHistory, Tokens> data;
  saved->get(SavedState::campaign, data);
  const Bytes encoded = saved->encode();
  insist(SavedState::decode(encoded).value().encode() == encoded);
}

// What is restored is written again, so it has to survive that too.
void stats(ByteView input) {
  Declarations declarations;
  SlotState stage;
  declarations.add_part(Role::stage, "havoc", stage);
  Status status;
  allowing_refusal([&] {
    if (!restore_stats(text_of(input), status.totals, declarations)) return;
    Target target;
    target.command = {"program"};
    std::ignore =
        fuzzer_stats(status, target) + plot_row(status) + clock_time(status.totals.seconds);
    insist(restore_stats(stats_json(status, declarations), status.totals, declarations));
  });
}

void plot_and_names(ByteView input) {
  Status status;
  const std::string sound = restore_plot_data(text_of(input), status.totals);
  insist(restore_plot_data(sound, status.totals) == sound);
  if (const auto name = EntryName::parse(text_of(input))) {
    insist(name->number <= EntryName::largest_number);
    advance(status.totals, static_cast<double>(name->milliseconds) / 1000, name->execs);
  }
  std::ignore = plot_row(status) + clock_time(status.totals.seconds);
}

// Each line gets the digits that guard it.
void journal(ByteView input) {
  std::string lines;
  for (const std::string& line : split(text_of(input), "\n")) {
    lines += fmt::format("{:04x} {}\n", content_hash(view_of(line)) & 0xffff, line);
  }
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  write_file(folder / Journal::file_name, view_of(lines.append(text_of(input))));
  Journal journal(folder, 1, 2);
  insist(!journal.claim_once("tracer", 1) || !journal.claim_once("tracer", 1));
}

void stored_target(ByteView input) {
  allowing_refusal([&] {
    const auto stored = StoredTarget::decode(text_of(input));
    if (!stored) return;
    const std::string encoded = stored->encode();
    insist(StoredTarget::decode(encoded).value().encode() == encoded);
  });
}

// A message of 25 bytes is followed by its pieces.
void cluster_message(ByteView input) {
  constexpr std::size_t max_size = 4096;
  constexpr std::size_t fields_size = 25;
  auto message = cluster::Message::decode(input, max_size);
  if (!message && input.size() > fields_size) {
    message = cluster::Message::decode(input.first(fields_size), max_size);
  }
  if (!message) return;
  ByteView rest = input.subspan(fields_size);
  const auto whole = message->assemble([&](std::size_t index) -> std::optional<Bytes> {
    insist(index * cluster::Message::smallest_piece < max_size);
    if (rest.empty()) return std::nullopt;
    const ByteView piece = rest.first(std::min<std::size_t>(rest.size(), message->piece_size));
    rest = rest.subspan(piece.size());
    return Bytes(piece.begin(), piece.end());
  });
  insist(!whole || (whole->size() <= max_size && content_hash(*whole) == message->hash));
}

void cluster_text(ByteView input) {
  const std::string_view text = text_of(input);
  if (const auto manifest = cluster::Manifest::decode(text)) {
    const std::string conflict =
        cluster::Manifest{.version = 1, .summary = ""}.conflict_with(*manifest).value_or("");
    insist(printable(conflict) == conflict);
    insist(!manifest->conflict_with(cluster::Manifest::decode(manifest->encode()).value()));
  }
  allowing_refusal([&] {
    const std::string url = cluster::Address::parse(text).url();
    insist(cluster::Address::parse(url).url() == url && url.find('@') == std::string::npos);
  });
  allowing_refusal([&] { std::ignore = cluster::Credentials::parse(text); });
}

// As far as Z3's own parser.
void smtlib(ByteView input) try {
  const auto script = solvers::detail::prepare_script(std::string(text_of(input)));
  insist(static_cast<std::size_t>(std::ranges::count(script.text, '\n')) <= script.places.size());
} catch (const solvers::QueryError&) {
  return;
}

}  // namespace braid::self
