// A system call of a native target that the seccomp filter holds until the fuzzer has answered it.
#pragma once

#include <linux/seccomp.h>
#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include <braid/base/files.hpp>

namespace braid::executor_support {

// The call's result, with an error as minus its number. Without a value the kernel carries the call
// out, under Landlock's rules.
using Verdict = std::optional<long>;

class HeldCall {
 public:
  // A path, and the descriptor that it starts from.
  struct Path {
    int directory;
    std::string text;
  };

  // Nothing if the caller has gone meanwhile.
  [[nodiscard]] static std::optional<HeldCall> receive(int listener);
  void answer(Verdict verdict) const;

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] pid_t thread() const { return static_cast<pid_t>(notice_.pid); }
  [[nodiscard]] std::uint64_t arg(unsigned index) const { return notice_.data.args[index]; }
  [[nodiscard]] int int_arg(unsigned index) const { return static_cast<int>(arg(index)); }

  [[nodiscard]] std::size_t pointer_size() const;

  // Nothing if the memory cannot be read.
  [[nodiscard]] std::optional<std::uint64_t> pointer_at(std::uint64_t address) const;
  [[nodiscard]] std::optional<int> int_at(std::uint64_t address) const;
  [[nodiscard]] std::optional<std::string> text_at(std::uint64_t address) const;

  // Reads the path that starts at argument `next`, and advances `next`. It handles both forms of a
  // call, such as mkdir and mkdirat.
  [[nodiscard]] std::optional<Path> next_path(unsigned& next) const;

  // The link in /proc for one of the caller's descriptors, or for its working directory.
  [[nodiscard]] std::string link_to(int descriptor) const;

  // Gives the caller a copy of the descriptor. Returns its number there, or an error.
  [[nodiscard]] long hand_over(const UniqueFd& file, bool close_on_exec) const;
  // Gives the caller a copy under a chosen number, which stays open across exec.
  void install(const UniqueFd& file, int number) const;

 private:
  int listener_ = -1;
  seccomp_notif notice_{};
  std::string name_;
};

// The path of an open file, without links. Empty if it has none, or one that is too long.
[[nodiscard]] std::string path_of(const UniqueFd& file);

}  // namespace braid::executor_support
