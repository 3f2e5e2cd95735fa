// Mutations that change an input's size, and keep its sizes and offsets right. A chunk is a size
// with its span and its tag. As in Weizz, chunks are repeated, dropped and exchanged whole.
#pragma once

#include <vector>

#include <braid/base/random.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/stages/detail/structure/layout.hpp>

namespace braid::structure {

class ChunkMutator {
 public:
  // Keeps a few of the layout's chunks for other entries.
  void collect(const Layout& layout, Random& random);

  // The layout must have a field. The mutant is no longer than `max_size`.
  [[nodiscard]] Layout mutant_of(Layout layout, std::size_t max_size, const Tokens& tokens,
                                 Random& random) const;

 private:
  struct Edit {
    Span old;
    Bytes with;
  };

  [[nodiscard]] Edit chunk_edit(const Layout& layout, Span chunk, std::size_t max_size,
                                const Tokens& tokens, Random& random) const;

  std::vector<Bytes> chunks_;
};

}  // namespace braid::structure
