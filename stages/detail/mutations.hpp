// Small random changes to a byte string; mutators.hpp makes parts of them.
//
// Each mutation requires an input that is neither empty nor above `max_size`, and keeps it so. It
// returns false, having changed nothing, if it does not apply.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>

namespace braid::mutations {

struct Subject {
  Bytes& bytes;
  Random& random;
  std::size_t max_size;
};

bool flip_bit(const Subject& subject);
bool invert_byte(const Subject& subject);
bool random_byte(const Subject& subject);
bool step_byte(const Subject& subject);  // Adds or subtracts one.

// These two change an integer of 1, 2, 4 or 8 bytes, in either byte order.
bool boundary_value(const Subject& subject);
bool add_or_subtract(const Subject& subject);

bool insert_byte(const Subject& subject);
bool delete_byte(const Subject& subject);

bool clone_block(const Subject& subject);  // Inserts a copy.
bool insert_run(const Subject& subject);   // Inserts one value, repeated.
bool copy_block(const Subject& subject);   // Overwrites one block with another.
bool fill_block(const Subject& subject);   // Fills a block with one value.
bool swap_blocks(const Subject& subject);
bool shuffle_block(const Subject& subject);
bool delete_block(const Subject& subject);

// These two change or add a decimal number in text.
bool change_number(const Subject& subject);
bool write_number(const Subject& subject);

// `token` and `donor` must not be part of the subject.
bool overwrite_token(const Subject& subject, ByteView token);
bool insert_token(const Subject& subject, ByteView token);
bool splice_overwrite(const Subject& subject, ByteView donor);
bool splice_insert(const Subject& subject, ByteView donor);
bool splice_tail(const Subject& subject, ByteView donor);  // Takes the donor's tail.
// Appends the whole donor, which keeps records of any size whole.
bool splice_append(const Subject& subject, ByteView donor);

// Replaces one fuzzed argument with any of the donor's, which combines options that were found
// apart. `slots` are the arguments' sizes.
bool splice_argument(const Subject& subject, ByteView donor, std::span<const std::uint64_t> slots);

}  // namespace braid::mutations
