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

namespace braid {

namespace detail {
class ProbeExchange;
}  // namespace detail

// A place, and what to record there. Arguments count from 0.
class Probe {
 public:
  static constexpr unsigned max_arguments = max_probe_arguments;
  static constexpr std::uint32_t max_bytes = max_probe_bytes;  // For one argument.
  static constexpr std::uint32_t default_bytes = 256;

  // The entry of each function whose symbol has this name, in any module or only in one.
  [[nodiscard]] static Probe function(std::string name, std::string module = {});

  // The entry of a function that has no symbol. `address` is the one in the file, as objdump shows.
  [[nodiscard]] static Probe address(std::string module, std::uint64_t address);

  // Before the call is made. `name` is the kernel's: "openat", not "fopen".
  [[nodiscard]] static Probe system_call(std::string name);

  // Each also records what an argument points to: so many bytes; a C string without its zero; or as
  // many bytes as another argument says. They throw UsageError beyond the limits above.
  [[nodiscard]] Probe with_bytes(unsigned argument, std::uint32_t size) const;
  [[nodiscard]] Probe with_string(unsigned argument, std::uint32_t limit = default_bytes) const;
  [[nodiscard]] Probe with_buffer(unsigned argument, unsigned size_argument,
                                  std::uint32_t limit = default_bytes) const;

 private:
  friend detail::ProbeExchange;

  Probe(ProbeKind kind, std::string name, std::string module, std::uint64_t address);
  [[nodiscard]] Probe with(unsigned argument, ProbeCapture capture) const;
  [[nodiscard]] std::string description() const;

  ProbeKind kind_;
  std::string name_;
  std::string module_;
  std::uint64_t address_;
  std::array<ProbeCapture, max_arguments> captures_{};
};

// One time that a run passed a probe.
struct ProbeHit {
  std::size_t probe = 0;    // Its position in the observer's `probes()`.
  CodeLocation caller = 0;  // Where the function will return to, or where the system call is.

  // Integers and pointers, as whole registers: cast one to the type of its parameter.
  std::array<std::uint64_t, Probe::max_arguments> arguments{};

  // What each points to, if that was asked for, as far as it is readable. Valid until the next run.
  std::array<ByteView, Probe::max_arguments> bytes{};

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
