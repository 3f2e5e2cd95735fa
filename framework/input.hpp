// What a type needs in order to be a fuzzer's input: a stored form.
#pragma once

#include <concepts>
#include <optional>

#include <braid/base/bytes.hpp>

namespace braid {

// Specialise this for an input type of your own. The stored form is what `queue/` holds, what seeds
// are read as and what the target is given. `decode` returns nothing for bytes that are not one.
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

}  // namespace braid
