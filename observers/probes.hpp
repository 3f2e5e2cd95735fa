// How an observer of your own sees into the target. It names places, as data, and after each run it
// is shown every time that the run passed one of them (docs/library/probes.md):
//
//   struct Opened {
//     static constexpr std::string_view name = "opened";
//     std::vector<Probe> probes() const { return {Probe::system_call("openat").with_string(1)}; }
//     void record(std::span<const ProbeHit> hits) { ... hits[0].text(1) ... }
//   };
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/comparison.hpp>
#include <braid/base/records/probe.hpp>
#include <braid/observers/operand.hpp>

namespace braid {

namespace detail {
class ProbeExchange;
}  // namespace detail

// A place, and what to do there. Arguments count from 0. A probe records before it writes.
class Probe {
 public:
  static constexpr unsigned max_arguments = max_probe_arguments;
  static constexpr std::uint32_t max_bytes = max_probe_bytes;  // For one argument.
  static constexpr std::uint32_t default_bytes = 256;

  // The entry of each function whose symbol has this name, in any module or only in one.
  [[nodiscard]] static Probe function(std::string name, std::string module = {});

  // Any instruction, by its address in the file, as objdump shows it. Arguments, `on_return` and
  // `skipping` make sense only at the entry of a function.
  [[nodiscard]] static Probe address(std::string module, std::uint64_t address);

  // Before the call is made. `name` is the kernel's: "openat", not "fopen".
  [[nodiscard]] static Probe system_call(std::string name);

  // Each also records what an argument points to: so many bytes; a C string without its zero; or as
  // many bytes as another argument says. They throw UsageError beyond the limits above.
  [[nodiscard]] Probe with_bytes(unsigned argument, std::uint32_t size) const;
  [[nodiscard]] Probe with_string(unsigned argument, std::uint32_t limit = default_bytes) const;
  [[nodiscard]] Probe with_buffer(unsigned argument, unsigned size_argument,
                                  std::uint32_t limit = default_bytes) const;

  // Records this too, as the next of `hit.values`. A probe has up to 8.
  [[nodiscard]] Probe reading(const Operand& value) const;

  // Records so many bytes from where the operand points, as `hit.memory`.
  [[nodiscard]] Probe with_memory(const Operand& pointer, std::uint32_t size) const;

  // The probe is hit when the call returns, and not when it is made. The arguments are still those
  // that it was given, and `hit.result` is set.
  [[nodiscard]] Probe on_return() const;

  // The next three change what the target does, in its start-up and in traced runs too.

  // Sets a register, an argument, the result, or memory that is writable. A probe has up to 4.
  [[nodiscard]] Probe writing(const Operand& place, std::uint64_t value) const;

  // The call is not made, and returns this. A system call fails by returning minus an errno.
  [[nodiscard]] Probe skipping(std::int64_t result) const;

  // The run ends here, as if the target had exited.
  [[nodiscard]] Probe exiting(std::uint8_t status = 0) const;

 private:
  friend detail::ProbeExchange;

  Probe(ProbeKind kind, std::string name, std::string module, std::uint64_t address);
  [[nodiscard]] Probe with(unsigned argument, ProbeCapture capture) const;
  [[nodiscard]] Probe ending(ProbeActions::Ending how, std::uint64_t result) const;
  void check() const;
  [[nodiscard]] std::string description() const;

  ProbeKind kind_;
  std::string name_;
  std::string module_;
  std::uint64_t address_;
  ProbeActions actions_;
};

// One time that a run passed a probe.
struct ProbeHit {
  std::size_t probe = 0;    // Its position in the observer's `probes()`.
  CodeLocation caller = 0;  // Where the function will return to, or where the system call is.

  // Integers and pointers, as whole registers: cast one to the type of its parameter.
  std::array<std::uint64_t, Probe::max_arguments> arguments{};

  // What each points to, if that was asked for, as far as it is readable. Valid until the next run.
  std::array<ByteView, Probe::max_arguments> bytes{};

  std::uint64_t result = 0;
  // In the order of `reading`, and zero-extended. One that could not be read is 0.
  std::array<std::uint64_t, max_probe_reads> values{};
  ByteView memory{};  // Valid until the next run.

  [[nodiscard]] std::string_view text(unsigned argument) const {
    return text_of(bytes.at(argument));
  }
};

// `probes` is called once, after the command line has been read, and `record` after every run, with
// the hits in order.
template <class T>
concept ProbeObserver = requires(T& observer, std::span<const ProbeHit> hits) {
  { observer.probes() } -> std::convertible_to<std::vector<Probe>>;
  observer.record(hits);
};

}  // namespace braid
