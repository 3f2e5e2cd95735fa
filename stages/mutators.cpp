#include <braid/stages/mutators.hpp>

namespace braid {

void mutate_once(Bytes& bytes, std::size_t max_size, Random& random, const Tokens& tokens) {
  using namespace mutations;
  constexpr std::array plain = {flip_bit,        random_byte, step_byte,    boundary_value,
                                add_or_subtract, insert_byte, delete_byte,  clone_block,
                                insert_run,      copy_block,  delete_block, shuffle_block,
                                change_number};
  if (bytes.empty()) return bytes.push_back(random.byte());
  const Subject subject{bytes, random, max_size};
  if (const ByteView token = tokens.pick(random); !token.empty() && random.one_in(4)) {
    if ((random.one_in(2) ? insert_token : overwrite_token)(subject, token)) return;
  }
  while (!random.pick(plain)(subject)) continue;
}

}  // namespace braid
