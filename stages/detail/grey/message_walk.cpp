#include <braid/stages/detail/grey/message_walk.hpp>

#include <vector>

#include <braid/base/messages.hpp>

namespace braid::grey {

bool MessageWalk::advance(SeedWalk& algorithm, ByteView stored, ByteView parent, Seed& seed,
                          const Runner& runner, Random& random) {
  const std::vector<Bytes> own = messages::split(stored);
  const std::vector<Bytes> inherited = messages::split(parent);
  if (!cursor.index) cursor.index = messages::first_change(stored, parent);
  for (std::size_t& index = *cursor.index; index < own.size();) {
    focus = {stored, index, max_size};
    const ByteView before = index < inherited.size() ? inherited[index] : ByteView{};
    if (algorithm.advance(own[index], before, seed, runner, random)) return true;
    seed = {};
    if (++index < own.size() && !runner.has_budget()) return true;
  }
  return false;
}

}  // namespace braid::grey
