// A signal that is on its way to the guest.
#pragma once

#include <braid/emulator/bridge/threads.h>
#include <braid/emulator/guest.hpp>

namespace braid::runtime {

using SignalSet = BridgeSignals;
inline constexpr int first_real_time_signal = 32;

constexpr SignalSet set_of(int signal) { return SignalSet{1} << (signal - 1); }

inline bool is_signal(std::int64_t number) {
  return number > 0 && number <= bridge_structures.last_signal;
}

[[nodiscard]] inline std::optional<SignalSet> load_signals(Address address) {
  SignalSet signals = 0;
  return bridge_load_signals(address, &signals) ? std::optional(signals) : std::nullopt;
}

// It is a siginfo_t, in the form that the bridge takes.
class GuestSignal {
 public:
  GuestSignal() = default;

  // `first` and `second` are the sender's process and user, or a timer's id and its overrun.
  GuestSignal(int number, int code, int first = 0, int second = 0, std::uint64_t value = 0)
      : words_{number, 0, code} {
    const std::size_t fields = first_field();
    words_[fields] = first;
    words_[fields + 1] = second;
    std::memcpy(&words_[fields + 2], &value, bridge_word_size);
  }

  explicit GuestSignal(const protocol::PostedSignal& posted)
      : GuestSignal(posted.number, posted.code, posted.sender, posted.user, posted.value) {}

  [[nodiscard]] static std::optional<GuestSignal> load(Address from) {
    GuestSignal signal;
    return bridge_load_siginfo(from, signal.words_.data()) ? std::optional(signal) : std::nullopt;
  }
  [[nodiscard]] bool store(Address to) const { return bridge_store_siginfo(to, words_.data()); }

  [[nodiscard]] protocol::PostedSignal posted() const {
    const std::size_t fields = first_field();
    protocol::PostedSignal signal{number(), code(), words_[fields], words_[fields + 1], 0};
    std::memcpy(&signal.value, &words_[fields + 2], bridge_word_size);
    return signal;
  }

  [[nodiscard]] int number() const { return words_[0]; }
  [[nodiscard]] int code() const { return words_[2]; }
  // Null unless a process has sent it.
  [[nodiscard]] int* sender() {
    const bool sent = code() == SI_USER || code() == SI_QUEUE || code() == SI_TKILL;
    return sent ? &words_[first_field()] : nullptr;
  }
  void set_number(int number) { words_[0] = number; }

  friend bool operator==(const GuestSignal&, const GuestSignal&) = default;

 private:
  static std::size_t first_field() { return bridge_word_size == 8 ? 4 : 3; }

  std::array<int, bridge_siginfo_size / sizeof(int)> words_{};
};

}  // namespace braid::runtime
