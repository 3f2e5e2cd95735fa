// The little of Python that a custom mutator needs. Its library is loaded on first use, and is
// called through its stable ABI, so Braid neither links Python nor needs its headers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>

#include <braid/base/bytes.hpp>

namespace braid::python {

// When Python raises an exception, these print its traceback and throw UsageError.
class Object {
 public:
  [[nodiscard]] static Object import(const std::string& module);
  [[nodiscard]] static Object byte_array(ByteView bytes);
  [[nodiscard]] static Object number(std::uint64_t value);
  [[nodiscard]] static Object boolean(bool value);
  [[nodiscard]] static Object path(const std::string& text);  // None if it is empty.

  [[nodiscard]] bool has(const char* attribute) const;
  Object call(const char* function, std::initializer_list<Object> arguments) const;

  [[nodiscard]] Bytes as_bytes() const;  // None is empty.
  [[nodiscard]] std::int64_t as_number() const;
  [[nodiscard]] bool is_true() const;

 private:
  // Takes over a new reference. Null stands for a failure of `what`.
  Object(void* object, std::string_view what);

  std::shared_ptr<void> object_;
  std::string_view origin_;
};

}  // namespace braid::python
