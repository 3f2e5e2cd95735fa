#include <braid/executors/containment/held_call.hpp>

#include <fcntl.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include <array>
#include <cstring>
#include <memory>

#include <climits>
#include <fmt/core.h>

namespace braid::executor_support {
namespace {

// Copies from the thread's memory, and returns how many bytes could be read.
std::size_t peek(pid_t thread, std::uint64_t address, void* buffer, std::size_t size) {
  const iovec local{buffer, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return static_cast<std::size_t>(std::max(process_vm_readv(thread, &local, 1, &remote, 1, 0), 0L));
}

}  // namespace

std::optional<HeldCall> HeldCall::receive(int listener) {
  HeldCall call;
  call.listener_ = listener;
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call.notice_) != 0) return std::nullopt;
  const std::unique_ptr<char, void (*)(void*)> name(
      seccomp_syscall_resolve_num_arch(call.notice_.data.arch, call.notice_.data.nr), std::free);
  if (name) call.name_ = name.get();
  return call;
}

void HeldCall::answer(Verdict verdict) const {
  const long result = verdict.value_or(0);
  seccomp_notif_resp response{
      notice_.id, std::max(result, 0L), static_cast<int>(std::min(result, 0L)),
      verdict ? 0 : static_cast<std::uint32_t>(SECCOMP_USER_NOTIF_FLAG_CONTINUE)};
  ioctl(listener_, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

std::size_t HeldCall::pointer_size() const { return notice_.data.arch == SCMP_ARCH_X86 ? 4 : 8; }

std::optional<std::uint64_t> HeldCall::pointer_at(std::uint64_t address) const {
  std::uint64_t value = 0;
  if (peek(thread(), address, &value, pointer_size()) != pointer_size()) return std::nullopt;
  return value;
}

std::optional<int> HeldCall::int_at(std::uint64_t address) const {
  int value = 0;
  if (peek(thread(), address, &value, sizeof value) != sizeof value) return std::nullopt;
  return value;
}

std::optional<std::string> HeldCall::text_at(std::uint64_t address) const {
  std::array<char, PATH_MAX> text;
  const std::size_t size = peek(thread(), address, text.data(), text.size());
  if (strnlen(text.data(), size) == size) return std::nullopt;
  return text.data();
}

std::optional<HeldCall::Path> HeldCall::next_path(unsigned& next) const {
  const bool has_directory = (name_.ends_with("at") && name_ != "creat") || name_ == "renameat2";
  const int directory = has_directory ? int_arg(next++) : AT_FDCWD;
  std::optional<std::string> text = text_at(arg(next++));
  if (!text || text->empty()) return std::nullopt;
  return Path{directory, std::move(*text)};
}

std::string HeldCall::link_to(int descriptor) const {
  return descriptor == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread())
                                : fmt::format("/proc/{}/fd/{}", thread(), descriptor);
}

long HeldCall::hand_over(const UniqueFd& file, bool close_on_exec) const {
  seccomp_notif_addfd request{notice_.id, 0, static_cast<std::uint32_t>(file.get()), 0,
                              close_on_exec ? std::uint32_t{O_CLOEXEC} : 0};
  const int number = ioctl(listener_, SECCOMP_IOCTL_NOTIF_ADDFD, &request);
  return number >= 0 ? number : -errno;
}

void HeldCall::install(const UniqueFd& file, int number) const {
  seccomp_notif_addfd request{notice_.id, SECCOMP_ADDFD_FLAG_SETFD,
                              static_cast<std::uint32_t>(file.get()),
                              static_cast<std::uint32_t>(number), 0};
  ioctl(listener_, SECCOMP_IOCTL_NOTIF_ADDFD, &request);
}

std::string path_of(const UniqueFd& file) {
  std::error_code none;
  return std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", file.get()), none);
}

}  // namespace braid::executor_support
