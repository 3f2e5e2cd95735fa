#include <braid/emulator/kernel/vfork.hpp>

#include <sys/wait.h>

#include <utility>

namespace braid::runtime {
namespace {

// The frames that a child can be expected to know of: those of vfork's caller, and a few above.
constexpr std::size_t shared_stack_size = 4 * page_size;

// A child that is killed says nothing, so the parent looks up now and then.
constexpr timespec poll_period{0, 10'000'000};

std::size_t shared_size(Address stack) {
  Address end = page_floor(stack);
  while (end + page_size <= stack + shared_stack_size &&
         (bridge_protection(end) & PROT_WRITE) != 0) {
    end += page_size;
  }
  return end > stack ? end - stack : 0;
}

bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

}  // namespace

struct Vfork::Handover {
  protocol::Signal released;
  pid_t child;
  Address stack;
  std::size_t size;  // Zero unless the child has exited.
  std::array<std::uint8_t, shared_stack_size> before;
  std::array<std::uint8_t, shared_stack_size> after;
};

Result Vfork::call(const Syscall& call) {
  void* const shared =
      mmap(nullptr, sizeof(Handover), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return -ENOMEM;
  auto* const handover = static_cast<Handover*>(shared);
  handover->stack = bridge_stack_pointer();

  const Result child = call.pass_on();
  if (child == 0) {
    handover->child = getpid();
    std::memcpy(handover->before.data(), host_bytes(handover->stack), shared_size(handover->stack));
    to_parent_ = handover;
    return 0;
  }
  while (child > 0 && handover->released == 0 && !has_ended(static_cast<pid_t>(child))) {
    handover->released.wait(0, &poll_period);
  }
  // With threads, what lies above the stack may be in use, so only what the child changed is
  // copied.
  for (std::size_t offset = 0; offset < handover->size; ++offset) {
    if (handover->after[offset] != handover->before[offset]) {
      host_bytes(handover->stack)[offset] = handover->after[offset];
    }
  }
  munmap(shared, sizeof(Handover));
  return child;
}

void Vfork::before_execute() {
  if (to_parent_ != nullptr && to_parent_->child == getpid()) release_parent();
}

void Vfork::before_exit() {
  if (to_parent_ == nullptr || to_parent_->child != getpid()) return;
  const std::size_t size = shared_size(to_parent_->stack);
  std::memcpy(to_parent_->after.data(), host_bytes(to_parent_->stack), size);
  to_parent_->size = size;
  release_parent();
}

void Vfork::release_parent() {
  protocol::Signal& released = std::exchange(to_parent_, nullptr)->released;
  released.store(1);
  released.wake();
}

}  // namespace braid::runtime
