// Saves and restores the data that parts declare, through one function for both directions:
//
//   void persist(Archive& archive) { archive(cursor, intervals); }
//
// A field is a number, an enum, a string, a type with `persist`, or a vector, deque, array, set,
// map, pair or optional of these.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid {

class Archive {
 public:
  [[nodiscard]] static Bytes save(auto& value) {
    Archive archive;
    archive(value);
    return std::move(archive.written_);
  }

  // Returns false, and leaves `value` alone, unless `bytes` is exactly one saved value.
  static bool load(ByteView bytes, auto& value) {
    Archive archive;
    archive.unread_ = bytes;
    auto loaded = value;
    archive(loaded);
    if (archive.damaged_ || !archive.unread_->empty()) return false;
    value = std::move(loaded);
    return true;
  }

  void operator()(auto&... fields) { (field(fields), ...); }

 private:
  Archive() = default;

  template <class T>
  void field(T& value) {
    if constexpr (requires { value.persist(*this); }) {
      value.persist(*this);
    } else if constexpr (std::is_same_v<T, bool>) {
      std::uint8_t byte = value;
      field(byte);
      value = byte != 0;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      raw(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      sequence(value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      associative<std::pair<typename T::key_type, typename T::mapped_type>>(value);
    } else if constexpr (requires { typename T::key_type; }) {
      associative<typename T::key_type>(value);
    } else {
      static_assert(sizeof(T) == 0,
                    "A field cannot be persisted. Give its type a member: void persist(Archive& "
                    "archive); or leave it out of archive(...). A pointer never can be.");
    }
  }

  void sequence(auto& value) {
    std::uint64_t size = value.size();
    field(size);
    damaged_ = damaged_ || (unread_ && size > unread_->size());
    if (damaged_) return;
    value.resize(size);
    if constexpr (requires {
                    requires std::is_arithmetic_v<std::decay_t<decltype(*value.data())>>;
                  }) {
      if (size > 0) raw(value.data(), size * sizeof *value.data());
    } else {
      for (auto& element : value) field(element);
    }
  }

  template <class Element, class Container>
  void associative(Container& value) {
    std::vector<Element> elements(value.begin(), value.end());
    sequence(elements);
    if (unread_) value = Container(elements.begin(), elements.end());
  }

  void field(std::vector<bool>& value) {
    Bytes bytes(value.begin(), value.end());
    sequence(bytes);
    value.assign(bytes.begin(), bytes.end());
  }

  template <class T, std::size_t Size>
  void field(std::array<T, Size>& value) {
    for (T& element : value) field(element);
  }

  template <class T>
  void field(std::optional<T>& value) {
    bool present = value.has_value();
    field(present);
    if (!present) return value.reset();
    field(value ? *value : value.emplace());
  }

  template <class First, class Second>
  void field(std::pair<First, Second>& value) {
    (*this)(value.first, value.second);
  }

  void raw(void* data, std::size_t size);

  Bytes written_;
  std::optional<ByteView> unread_;  // Set while loading.
  bool damaged_ = false;
};

// Data that a resumed campaign gets back. Anything else starts afresh.
template <class T>
concept Persistent = requires(T& data, Archive& archive) {
  { T::name } -> std::convertible_to<std::string_view>;
  data.persist(archive);
};

}  // namespace braid
