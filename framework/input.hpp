// What a type needs in order to be a fuzzer's input. An input has a stored form, from which it can
// be rebuilt, and a rendering, which is what the target gets and what `queue/` holds.
#pragma once

#include <concepts>
#include <functional>
#include <optional>

#include <braid/base/bytes.hpp>

namespace braid {

// Specialise this for an input type of your own:
//
//   static Bytes encode(const Input&)                the stored form
//   static std::optional<Input> decode(ByteView)     nothing for bytes that are not one
//
// The stored form is the rendering too, unless you add the first of these:
//
//   static Bytes render(const Input&)
//   static std::optional<Input> parse(ByteView)      reads a rendering, such as a seed; optional
template <class Input>
struct StoredForm;

template <>
struct StoredForm<Bytes> {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a copy for every run would show.
  static const Bytes& encode(const Bytes& input) { return input; }
  static std::optional<Bytes> decode(ByteView bytes) { return Bytes(bytes.begin(), bytes.end()); }
};

template <class T>
concept Storable = std::copyable<T> && requires(const T& input, ByteView bytes) {
  { StoredForm<T>::encode(input) } -> std::convertible_to<Bytes>;
  { StoredForm<T>::decode(bytes) } -> std::same_as<std::optional<T>>;
};

template <class T>
concept RenderedApart = requires(const T& input) {
  { StoredForm<T>::render(input) } -> std::convertible_to<Bytes>;
};

template <class T>
concept Parsable = requires(ByteView bytes) {
  { StoredForm<T>::parse(bytes) } -> std::same_as<std::optional<T>>;
};

// Changes every rendering on its way to the target, as by adding a checksum. The stages go on
// working on the inputs as they were. It returns false for one that is not to be run.
using PostProcessor = std::function<bool(Bytes&)>;

}  // namespace braid
