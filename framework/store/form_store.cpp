#include <braid/framework/store/form_store.hpp>

#include <fmt/core.h>

#include <braid/framework/store/resumption.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view forms_folder = "forms";

fs::path form_file(std::uint64_t hash) { return fmt::format("{}/{:016x}", forms_folder, hash); }

std::optional<SavedState> forms_in(const fs::path& instance, std::uint64_t hash) {
  const std::optional<std::string> text = stored_text(instance / form_file(hash));
  return text ? SavedState::decode(view_of(*text)) : std::nullopt;
}

// The folder and those directly in it, as far as they have forms.
void add_instances(const fs::path& folder, std::vector<fs::path>& instances) {
  std::error_code absent;
  const auto add = [&](const fs::path& each) {
    if (fs::is_directory(each / forms_folder, absent)) instances.push_back(each);
  };
  if (folder.empty()) return;
  add(folder);
  for (const fs::directory_entry& each : fs::directory_iterator(folder, absent)) {
    if (each.is_directory(absent)) add(each);
  }
}

}  // namespace

void FormStore::carry_over(std::uint64_t from, std::uint64_t to) {
  if (const std::optional<SavedState> forms = load(from)) save(to, *forms);
}

void FormStore::adopt(std::uint64_t hash) {
  if (const std::optional<SavedState> forms = load_foreign(hash)) save(hash, *forms);
}

std::optional<SavedState> FormStore::load(std::uint64_t hash) const {
  return forms_in(output_.root(), hash);
}

// Instances come and go, so only the seeds' are listed once.
std::optional<SavedState> FormStore::load_foreign(std::uint64_t hash) {
  if (!seed_instances_) {
    add_instances(settings_.seeds, seed_instances_.emplace());
    if (!settings_.seeds.empty()) seed_instances_->push_back(fs::path(settings_.seeds) / "..");
  }
  std::vector<fs::path> instances = *seed_instances_;
  add_instances(settings_.output, instances);
  if (settings_.sync != settings_.output) add_instances(settings_.sync, instances);
  for (const fs::path& instance : instances) {
    if (std::optional<SavedState> forms = forms_in(instance, hash)) return forms;
  }
  return std::nullopt;
}

void FormStore::save(std::uint64_t hash, const SavedState& forms) {
  fs::create_directory(output_.root() / forms_folder);
  output_.put(form_file(hash), forms.encode());
}

}  // namespace braid::framework
