// A known field is a place where a technique changed a few bytes and found new coverage, with the
// value that it wrote. Many formats keep a field at one offset, so havoc tries it in other entries.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/stages/detail/mutations.hpp>

namespace braid {

class KnownFields {
 public:
  static constexpr std::string_view name = "fields";
  static constexpr std::size_t capacity = 4096;

  // Records where `find` differs from its parent, unless they differ in many places. If they differ
  // in just one run of several bytes, returns those bytes, which are probably a constant.
  ByteView learn(ByteView parent, ByteView find);

  // Writes a random known field into the subject, with its recorded value or a mutation of that.
  [[nodiscard]] bool mutate(const mutations::Subject& subject) const;

  void declare(Declarations& declarations) { declarations.counter("learned", learned_); }
  void persist(Archive& archive) { archive(fields_); }

 private:
  struct Known {
    std::size_t offset = 0;
    Bytes value;

    void persist(Archive& archive) { archive(offset, value); }
  };

  std::vector<Known> fields_;  // When it is full, a new field replaces the oldest.
  std::uint64_t learned_ = 0;
};

}  // namespace braid
