// Answers a native target's held calls on files. It carries out those on temporary files, and
// guards against truncation where Landlock does not. All others are left to the kernel.
#pragma once

#include <functional>

#include <braid/executors/detail/containment/held_call.hpp>
#include <braid/executors/detail/containment/temporary_names.hpp>

namespace braid::detail {

class FileCalls {
 public:
  // `own` holds the files and folders that the target may change. `refused` hears of others.
  FileCalls(TemporaryNames& names, std::vector<std::string> own,
            std::function<void(const std::string&)> refused)
      : names_(names), own_(std::move(own)), refused_(std::move(refused)) {}

  [[nodiscard]] Verdict answer(const HeldCall& call) const;

 private:
  using Path = HeldCall::Path;

  [[nodiscard]] Verdict open_file(const HeldCall& call) const;
  [[nodiscard]] Verdict open_temporary(const HeldCall& call, const std::filesystem::path& name,
                                       int flags, mode_t mode) const;
  [[nodiscard]] Verdict change_name(const HeldCall& call) const;
  [[nodiscard]] Verdict move_or_link(const HeldCall& call) const;
  [[nodiscard]] Verdict guard_truncation(const HeldCall& call,
                                         const std::optional<Path>& path) const;
  void note_if_foreign(const std::filesystem::path& name) const;

  TemporaryNames& names_;
  std::vector<std::string> own_;
  std::function<void(const std::string&)> refused_;
};

}  // namespace braid::detail
