#include <braid/base/bytes.hpp>

#include <xxhash.h>

namespace braid {

std::uint64_t content_hash(ByteView bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace braid
