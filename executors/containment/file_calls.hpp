// Answers a native target's held calls on files. It carries out those on temporary files, prepares
// the working directory for a change, and guards against truncation where Landlock does not. The
// rest is left to the kernel.
#pragma once

#include <functional>

#include <braid/executors/containment/held_call.hpp>
#include <braid/executors/containment/refusals.hpp>
#include <braid/executors/containment/temporary_names.hpp>
#include <braid/executors/containment/working_directory.hpp>

namespace braid::executor_support {

class FileCalls {
 public:
  // `own` lists the files and folders that the target may change. `refused` is called for an
  // attempt on any other.
  FileCalls(TemporaryNames& names, const WorkingDirectory& directory, std::vector<std::string> own,
            std::function<void(protocol::Refusal, const std::string&)> refused)
      : names_(names), directory_(directory), own_(std::move(own)), refused_(std::move(refused)) {}

  [[nodiscard]] Verdict answer(const HeldCall& call) const;

 private:
  using Path = HeldCall::Path;
  using Change = WorkingDirectory::Change;

  [[nodiscard]] UniqueFd look_up(const HeldCall& call, int directory,
                                 const std::string& path) const;
  [[nodiscard]] std::filesystem::path name_to_change(
      const HeldCall& call, const std::optional<Path>& path,
      std::optional<Change> change = Change::name) const;
  [[nodiscard]] Verdict open_file(const HeldCall& call) const;
  [[nodiscard]] bool may_divert(const std::filesystem::path& name) const;
  [[nodiscard]] Verdict change_name(const HeldCall& call) const;
  [[nodiscard]] Verdict move_or_link(const HeldCall& call) const;
  [[nodiscard]] Verdict guard_truncation(const HeldCall& call,
                                         const std::optional<Path>& path) const;
  void note_if_foreign(const std::filesystem::path& name) const;

  TemporaryNames& names_;
  const WorkingDirectory& directory_;
  std::vector<std::string> own_;
  std::function<void(protocol::Refusal, const std::string&)> refused_;
};

}  // namespace braid::executor_support
