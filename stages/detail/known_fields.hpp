// Places in the input where a technique has changed a few bytes and found something, with what it
// wrote. Many formats keep a field in one place, so havoc tries them in other entries.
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

  // Learns where a find differs from its parent, unless that is all over. If it is one longer
  // stretch, that is probably a constant of the target's, and is returned.
  ByteView learn(ByteView parent, ByteView find);

  // Writes a field's value again, or another in its place.
  [[nodiscard]] bool mutate(const mutations::Subject& subject) const;

  void declare(Declarations& declarations) { declarations.counter("learned", learned_); }
  void persist(Archive& archive) { archive(fields_); }

 private:
  struct Known {
    std::size_t offset = 0;
    Bytes value;

    void persist(Archive& archive) { archive(offset, value); }
  };

  std::vector<Known> fields_;  // The oldest makes way.
  std::uint64_t learned_ = 0;
};

}  // namespace braid
