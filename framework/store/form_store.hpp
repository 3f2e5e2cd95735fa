// The folder `forms/`: what entries are beyond the bytes in `queue/`, such as a derivation tree.
// Each file is named by the hash of an entry's bytes, so other instances and later campaigns can
// find it too (docs/reference/formats.md).
#pragma once

#include <filesystem>
#include <optional>
#include <tuple>
#include <vector>

#include <braid/framework/settings.hpp>
#include <braid/framework/store/output_directory.hpp>
#include <braid/framework/store/saved_state.hpp>

namespace braid::framework {

class FormStore {
 public:
  FormStore(OutputDirectory& output, const Settings& settings)
      : output_(output), settings_(settings) {}

  template <Persistent Form>
  void put(std::uint64_t hash, Form form) {
    SavedState forms = load(hash).value_or(SavedState{});
    std::tuple data{std::move(form)};
    forms.put(SavedState::campaign, data);
    save(hash, forms);
  }

  template <Persistent Form>
  [[nodiscard]] std::optional<Form> get(std::uint64_t hash) {
    const std::optional<SavedState> forms = load(hash);
    return forms ? forms->find<Form>(SavedState::campaign) : std::nullopt;
  }

  // For an entry whose bytes have changed.
  void carry_over(std::uint64_t from, std::uint64_t to);

  // Copies the forms that a sibling, a peer or the seeds' campaign has for these bytes.
  void adopt(std::uint64_t hash);

  // As `get`, but it looks in those places too.
  template <Persistent Form>
  [[nodiscard]] std::optional<Form> search(std::uint64_t hash) {
    std::optional<SavedState> forms = load(hash);
    if (!forms) forms = load_foreign(hash);
    return forms ? forms->find<Form>(SavedState::campaign) : std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<SavedState> load(std::uint64_t hash) const;
  [[nodiscard]] std::optional<SavedState> load_foreign(std::uint64_t hash);
  void save(std::uint64_t hash, const SavedState& forms);

  OutputDirectory& output_;
  const Settings& settings_;
  std::optional<std::vector<std::filesystem::path>> seed_instances_;
};

}  // namespace braid::framework
