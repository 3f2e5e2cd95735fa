// The mutators for byte strings: each of mutations.hpp as a named part, with its weight. Those that
// keep every field in its place weigh most, since an input that still parses goes deepest.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <braid/framework/context.hpp>
#include <braid/framework/parts.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/stages/detail/known_fields.hpp>
#include <braid/stages/detail/mutations.hpp>

namespace braid {

// A list of mutators, for a HavocStage.
template <class... Members>
struct Mutators : Parts<Role::mutator, Members...> {
  explicit Mutators(Members... members) : Parts<Role::mutator, Members...>(std::move(members)...) {}
};

namespace detail {

template <auto Mutation, std::size_t Weight>
struct ByteMutator {
  static constexpr std::size_t weight = Weight;

  static bool mutate(Bytes& input, auto& context) {
    return Mutation({input, context.random(), context.max_size()});
  }
};

template <auto Mutation, std::size_t Weight>
struct TokenMutator {
  static constexpr std::size_t weight = Weight;
  using Shared = Types<Tokens>;

  static bool mutate(Bytes& input, auto& context) {
    const ByteView token = shared<Tokens>(context).pick(context.random());
    return !token.empty() && Mutation({input, context.random(), context.max_size()}, token);
  }
};

template <auto Mutation, std::size_t Weight>
struct SpliceMutator {
  static constexpr std::size_t weight = Weight;

  static bool mutate(Bytes& input, auto& context) {
    const EntryId donor = context.random().pick(context.corpus().infos()).id;
    return donor != context.entry().id &&
           Mutation({input, context.random(), context.max_size()}, context.corpus().input(donor));
  }
};

}  // namespace detail

struct FlipBit : detail::ByteMutator<mutations::flip_bit, 6> {
  static constexpr std::string_view name = "flip-bit";
};
struct InvertByte : detail::ByteMutator<mutations::invert_byte, 1> {
  static constexpr std::string_view name = "invert-byte";
};
struct RandomByte : detail::ByteMutator<mutations::random_byte, 8> {
  static constexpr std::string_view name = "random-byte";
};
struct StepByte : detail::ByteMutator<mutations::step_byte, 3> {
  static constexpr std::string_view name = "step-byte";
};
struct BoundaryValue : detail::ByteMutator<mutations::boundary_value, 12> {
  static constexpr std::string_view name = "boundary-value";
};
struct AddOrSubtract : detail::ByteMutator<mutations::add_or_subtract, 10> {
  static constexpr std::string_view name = "add-or-subtract";
};
struct InsertByte : detail::ByteMutator<mutations::insert_byte, 1> {
  static constexpr std::string_view name = "insert-byte";
};
struct DeleteByte : detail::ByteMutator<mutations::delete_byte, 1> {
  static constexpr std::string_view name = "delete-byte";
};
struct CloneBlock : detail::ByteMutator<mutations::clone_block, 3> {
  static constexpr std::string_view name = "clone-block";
};
struct InsertRun : detail::ByteMutator<mutations::insert_run, 2> {
  static constexpr std::string_view name = "insert-run";
};
struct CopyBlock : detail::ByteMutator<mutations::copy_block, 4> {
  static constexpr std::string_view name = "copy-block";
};
struct FillBlock : detail::ByteMutator<mutations::fill_block, 2> {
  static constexpr std::string_view name = "fill-block";
};
struct SwapBlocks : detail::ByteMutator<mutations::swap_blocks, 1> {
  static constexpr std::string_view name = "swap-blocks";
};
struct ShuffleBlock : detail::ByteMutator<mutations::shuffle_block, 1> {
  static constexpr std::string_view name = "shuffle-block";
};
struct DeleteBlock : detail::ByteMutator<mutations::delete_block, 4> {
  static constexpr std::string_view name = "delete-block";
};
struct ChangeNumber : detail::ByteMutator<mutations::change_number, 1> {
  static constexpr std::string_view name = "change-number";
};
struct WriteNumber : detail::ByteMutator<mutations::write_number, 1> {
  static constexpr std::string_view name = "write-number";
};
struct OverwriteToken : detail::TokenMutator<mutations::overwrite_token, 5> {
  static constexpr std::string_view name = "overwrite-token";
};
struct InsertToken : detail::TokenMutator<mutations::insert_token, 2> {
  static constexpr std::string_view name = "insert-token";
};
struct SpliceOverwrite : detail::SpliceMutator<mutations::splice_overwrite, 4> {
  static constexpr std::string_view name = "splice-overwrite";
};
struct SpliceInsert : detail::SpliceMutator<mutations::splice_insert, 2> {
  static constexpr std::string_view name = "splice-insert";
};
struct SpliceTail : detail::SpliceMutator<mutations::splice_tail, 1> {
  static constexpr std::string_view name = "splice-tail";
};

struct ChangeField {
  static constexpr std::string_view name = "change-field";
  static constexpr std::size_t weight = 16;
  using Shared = Types<KnownFields>;

  static bool mutate(Bytes& input, auto& context) {
    return shared<KnownFields>(context).mutate({input, context.random(), context.max_size()});
  }
};

class SpliceArgument {
 public:
  static constexpr std::string_view name = "splice-argument";
  static constexpr std::size_t weight = 8;

  void start(const Session& session) { slots_ = session.settings.target.fuzzed_arguments; }

  bool mutate(Bytes& input, auto& context) const {
    if (slots_.empty()) return false;
    const EntryId donor = context.random().pick(context.corpus().infos()).id;
    return mutations::splice_argument({input, context.random(), context.max_size()},
                                      context.corpus().input(donor), slots_);
  }

 private:
  std::vector<std::uint64_t> slots_;
};

// All of the above, and any of your own.
template <class... Extra>
[[nodiscard]] auto havoc_mutators(Extra... extra) {
  // clang-format off
  return Mutators{
      FlipBit{}, InvertByte{}, RandomByte{}, StepByte{}, BoundaryValue{}, AddOrSubtract{},
      InsertByte{}, DeleteByte{}, CloneBlock{}, InsertRun{}, CopyBlock{}, FillBlock{}, SwapBlocks{},
      ShuffleBlock{}, DeleteBlock{}, ChangeNumber{}, WriteNumber{}, OverwriteToken{}, InsertToken{},
      SpliceOverwrite{}, SpliceInsert{}, SpliceTail{}, ChangeField{}, SpliceArgument{},
      std::move(extra)...};
  // clang-format on
}

}  // namespace braid
