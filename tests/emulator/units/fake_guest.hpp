// A runtime that has taken its snapshot in this process. The test makes the guest's system calls.
#pragma once

#include <sys/syscall.h>

#include <memory>

#include <braid/emulator/kernel/syscall_table.hpp>
#include <braid/emulator/runtime.hpp>

#include "support/files.hpp"

namespace braid::test {

inline std::uint64_t as_argument(std::integral auto value) {
  return static_cast<std::uint64_t>(value);
}
inline std::uint64_t as_argument(const void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}
inline std::uint64_t as_argument(const std::string& text) { return as_argument(text.c_str()); }

runtime::Syscall system_call(int number, const auto&... arguments) {
  return runtime::look_up({number, {as_argument(arguments)...}, number, false});
}

class FakeGuest {
  struct Unmap {
    void operator()(protocol::Channel* channel) const;
  };

  TempDir scratch_;
  std::unique_ptr<protocol::Channel, Unmap> channel_;

 public:
  enum class Containment : bool { off, on };

  // It is in a run, whose input is `input`.
  explicit FakeGuest(std::string_view input = "", Containment containment = Containment::on);
  ~FakeGuest() { runtime->lifecycle.become_irreversible("the end of the test"); }
  FakeGuest(const FakeGuest&) = delete;
  FakeGuest& operator=(const FakeGuest&) = delete;

  // As the CPU does, it makes a call that has blocked again after the next safe point.
  runtime::Result call(int number, const auto&... arguments) {
    for (;; runtime->scheduler.at_safe_point()) {
      const runtime::Result result = runtime->syscall(system_call(number, arguments...));
      if (result != bridge_restart || runtime->monitor.run_over()) return result;
    }
  }

  void next_run();

  TempDir working_directory;
  std::string input_path;
  std::unique_ptr<runtime::Runtime> runtime;
};

}  // namespace braid::test
