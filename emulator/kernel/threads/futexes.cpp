#include <braid/emulator/kernel/threads/futexes.hpp>

#include <linux/futex.h>

namespace braid::runtime {
namespace {

using Word = std::uint32_t;

clockid_t clock_of(const Syscall& call) {
  return (call.int_arg(1) & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

int signed_field(Word encoded, unsigned shift) {
  return static_cast<int>(encoded << (20 - shift)) >> 20;
}

}  // namespace

Result Futexes::futex(const Syscall& call) {
  const Address futex = call.args[0];
  const int command = call.int_arg(1) & FUTEX_CMD_MASK;
  const auto bits = static_cast<Word>(call.args[5]);
  if (futex % sizeof(Word) != 0) return -EINVAL;
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    if (command == FUTEX_WAKE_BITSET && bits == 0) return -EINVAL;
    return wake(futex, std::max(call.int_arg(2), 1), command == FUTEX_WAKE ? ~0U : bits);
  }
  const std::optional<Wait>& earlier_attempt = scheduler_.current().wait;
  if (earlier_attempt && earlier_attempt->woken) return 0;
  const std::optional<Word> word = load_guest<Word>(futex);
  if (!word) return -EFAULT;
  switch (command) {
    case FUTEX_WAIT:
      return wait(call, ~0U, false);
    case FUTEX_WAIT_BITSET:
      return bits != 0 ? wait(call, bits, true) : -EINVAL;
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
      return requeue(call, command == FUTEX_CMP_REQUEUE);
    case FUTEX_WAKE_OP:
      return wake_op(call);
    case FUTEX_LOCK_PI:
      return lock_pi(call, *word, true, CLOCK_REALTIME);
    case FUTEX_LOCK_PI2:
    case FUTEX_TRYLOCK_PI:
      return lock_pi(call, *word, command == FUTEX_LOCK_PI2, clock_of(call));
    case FUTEX_UNLOCK_PI:
      return unlock_pi(futex, *word);
    default:
      return -ENOSYS;
  }
}

bool Futexes::may_be_shared(const Syscall& call) const {
  return (call.int_arg(1) & FUTEX_PRIVATE_FLAG) == 0 && scheduler_.has_other_processes();
}

Result Futexes::join_queue(const Syscall& call, Word bits, std::optional<clockid_t> clock) {
  std::optional<Duration> timeout;
  if (const Result failure = TimeFormat::timespec(call).load_if_given(call.args[3], timeout))
    return failure;
  if (timeout && clock) *timeout -= Clock::origin_of(*clock) + clock_.elapsed();
  Wait& wait = scheduler_.wait(timeout);
  if (wait.futex == 0) {
    wait.futex = call.args[0];
    wait.futex_bits = bits;
    wait.place_in_queue = ++last_place_;
    wait.restarts = !timeout;
    wait.awaits_process = may_be_shared(call);
    wait.looks_again = wait.awaits_process && clock_.runs_freely();
  }
  return scheduler_.block().value_or(-ETIMEDOUT);
}

// A value that has changed since the first attempt is how a wake by another process shows.
Result Futexes::wait(const Syscall& call, Word bits, bool absolute) {
  const std::optional<Wait>& earlier_attempt = scheduler_.current().wait;
  if (load_guest<Word>(call.args[0]) != static_cast<Word>(call.args[2])) {
    if (!earlier_attempt) return -EAGAIN;
    if (earlier_attempt->awaits_process || earlier_attempt->looks_again) return 0;
  }
  return join_queue(call, bits, absolute ? std::optional(clock_of(call)) : std::nullopt);
}

Thread* Futexes::first_waiter(Address futex, Word bits) {
  Thread* first = nullptr;
  for (Thread& thread : scheduler_.threads()) {
    const std::optional<Wait>& wait = thread.wait;
    if (!wait || wait->futex != futex || wait->woken || (wait->futex_bits & bits) == 0) continue;
    if (first == nullptr || wait->place_in_queue < first->wait->place_in_queue) first = &thread;
  }
  return first;
}

Result Futexes::wake(Address futex, int most, Word bits) {
  int woken = 0;
  for (Thread* thread = nullptr; woken < most && (thread = first_waiter(futex, bits)) != nullptr;
       ++woken) {
    thread->wait->woken = true;
    thread->parked = false;
  }
  return woken;
}

Result Futexes::requeue(const Syscall& call, bool compares) {
  const Address from = call.args[0];
  const Address to = call.args[4];
  if (call.int_arg(2) < 0 || call.int_arg(3) < 0 || to % sizeof(Word) != 0) return -EINVAL;
  if (compares && load_guest<Word>(from) != static_cast<Word>(call.args[5])) return -EAGAIN;
  const Result woken = wake(from, call.int_arg(2));
  int moved = 0;
  for (Thread* thread = nullptr;
       to != from && moved < call.int_arg(3) && (thread = first_waiter(from)) != nullptr; ++moved) {
    thread->wait->futex = to;
    thread->wait->place_in_queue = ++last_place_;
  }
  return woken + moved;
}

// The last argument packs an operation on the second futex, and a test of its old value.
Result Futexes::wake_op(const Syscall& call) {
  const auto encoded = static_cast<Word>(call.args[5]);
  const std::optional<int> old = load_guest<int>(call.args[4]);
  if (!old) return -EFAULT;
  auto operand = static_cast<Word>(signed_field(encoded, 12));
  if ((encoded >> 28 & FUTEX_OP_OPARG_SHIFT) != 0) operand = 1U << (operand & 31);
  const auto value = static_cast<Word>(*old);
  const int other = signed_field(encoded, 0);
  const std::array results = {operand, value + operand, value | operand, value & ~operand,
                              value ^ operand};
  const std::array tests = {*old == other, *old != other, *old<other, *old <= other, *old> other,
                            *old >= other};
  const Word operation = encoded >> 28 & 7;
  const Word test = encoded >> 24 & 15;
  if (operation >= results.size() || test >= tests.size()) return -ENOSYS;
  if (!store_guest(call.args[4], results[operation])) return -EFAULT;
  const Result woken = wake(call.args[0], std::max(call.int_arg(2), 1));
  return woken + (tests[test] ? wake(call.args[4], std::max(call.int_arg(3), 1)) : 0);
}

// Priorities mean nothing here. The kernel is still the one that hands such a mutex over.
Result Futexes::lock_pi(const Syscall& call, Word word, bool waits, clockid_t clock) {
  const Address futex = call.args[0];
  const auto own = static_cast<Word>(scheduler_.current().id);
  const Word owner = word & FUTEX_TID_MASK;
  if (owner == 0) return store_guest(futex, word | own) ? 0 : -EFAULT;
  if (owner == own) return -EDEADLK;
  if (!waits) return -EAGAIN;
  if (scheduler_.find(static_cast<pid_t>(owner)) == nullptr && !may_be_shared(call)) return -ESRCH;
  if (!store_guest(futex, word | FUTEX_WAITERS)) return -EFAULT;
  const Result result = join_queue(call, ~0U, clock);
  return result == -EINTR ? bridge_restart : result;
}

Result Futexes::unlock_pi(Address futex, Word word) {
  if ((word & FUTEX_TID_MASK) != static_cast<Word>(scheduler_.current().id)) return -EPERM;
  const Thread* next = first_waiter(futex);
  if (!store_guest(futex, next != nullptr ? static_cast<Word>(next->id) | FUTEX_WAITERS : 0))
    return -EFAULT;
  wake(futex, 1);
  return 0;
}

// The waiter is not marked as woken, so that its next attempt looks at the word again.
void Futexes::abandon_mutex(Address futex) {
  const Word word = load_guest<Word>(futex).value_or(0);
  if ((word & FUTEX_TID_MASK) != static_cast<Word>(scheduler_.current().id)) return;
  if (!store_guest(futex, (word & FUTEX_WAITERS) | FUTEX_OWNER_DIED)) return;
  if (Thread* waiter = first_waiter(futex)) {
    waiter->wait->looks_again = true;
    waiter->parked = false;
  }
}

// The list's head is three words: the first entry, the distance from an entry to its futex, and an
// entry that is being added or removed. The lowest bit of a link is a flag.
void Futexes::release_at_exit() {
  const Thread& thread = scheduler_.current();
  if (const Address head = thread.robust_list) {
    const auto link_at = [&](Address at) { return load_word(at).value_or(head) & ~Address{1}; };
    const Address address_mask = ~Address{0} >> (64 - 8 * bridge_word_size);
    const Address distance = load_word(head + bridge_word_size).value_or(0);
    Address entry = link_at(head);
    for (int count = 0; entry != head && count < ROBUST_LIST_LIMIT;
         ++count, entry = link_at(entry)) {
      abandon_mutex((entry + distance) & address_mask);
    }
    const Address pending = link_at(head + 2 * bridge_word_size);
    if (pending != 0) abandon_mutex((pending + distance) & address_mask);
  }
  if (thread.cleared_at_exit != 0 && store_guest(thread.cleared_at_exit, Word{0})) {
    wake(thread.cleared_at_exit, 1);
  }
}

}  // namespace braid::runtime
