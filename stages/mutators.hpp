// The mutators for byte strings: each mutation of detail/mutations.hpp as a named part. Those that
// keep every field in its place weigh most, since an input that still parses goes deepest.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <braid/framework/context.hpp>
#include <braid/framework/parts.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/stages/detail/custom/custom_mutators.hpp>
#include <braid/stages/detail/known_fields.hpp>
#include <braid/stages/detail/messages/message_havoc.hpp>
#include <braid/stages/detail/mutations.hpp>

namespace braid {

// Makes one small change at random, for code that has bytes to mutate and no context.
void mutate_once(Bytes& bytes, std::size_t max_size, Random& random, const Tokens& tokens);

// A list of mutators, for a HavocStage.
template <class... Members>
struct Mutators {
  explicit Mutators(Members... members) : parts(std::move(members)...) {}

  Parts<Role::mutator, Members...> parts;
};

namespace detail {

// A string literal as a template argument.
template <std::size_t Size>
struct StringLiteral {
  // NOLINTNEXTLINE(*-explicit-*,*-avoid-c-arrays): a literal is an array, and converts implicitly.
  constexpr StringLiteral(const char (&literal)[Size]) : text(std::to_array(literal)) {}
  std::array<char, Size> text;
};

template <StringLiteral Name, std::size_t Weight>
struct NamedMutator {
  static constexpr std::string_view name{Name.text.data()};
  static constexpr std::size_t weight = Weight;
};

template <StringLiteral Name, auto Mutation, std::size_t Weight>
struct ByteMutator : NamedMutator<Name, Weight> {
  static bool mutate(Bytes& input, auto& context) {
    return Mutation({input, context.random(), context.max_size()});
  }
};

template <StringLiteral Name, auto Mutation, std::size_t Weight>
struct TokenMutator : NamedMutator<Name, Weight> {
  using Shared = Types<Tokens>;

  static bool mutate(Bytes& input, auto& context) {
    const ByteView token = shared<Tokens>(context).pick(context.random());
    return !token.empty() && Mutation({input, context.random(), context.max_size()}, token);
  }
};

template <StringLiteral Name, auto Mutation, std::size_t Weight>
struct DonorMutator : NamedMutator<Name, Weight> {
  static bool mutate(Bytes& input, auto& context) {
    const EntryId donor = context.random().pick(context.corpus().infos()).id;
    if (donor == context.entry().id) return false;
    ByteView given = context.corpus().input(donor);
    if (context.takes_messages()) given = messages::any_message(given, context.random());
    return !given.empty() && Mutation({input, context.random(), context.max_size()}, given);
  }
};

}  // namespace detail

struct FlipBit : detail::ByteMutator<"flip-bit", mutations::flip_bit, 6> {};
struct InvertByte : detail::ByteMutator<"invert-byte", mutations::invert_byte, 1> {};
struct RandomByte : detail::ByteMutator<"random-byte", mutations::random_byte, 8> {};
struct StepByte : detail::ByteMutator<"step-byte", mutations::step_byte, 3> {};
struct BoundaryValue : detail::ByteMutator<"boundary-value", mutations::boundary_value, 12> {};
struct AddOrSubtract : detail::ByteMutator<"add-or-subtract", mutations::add_or_subtract, 10> {};
struct InsertByte : detail::ByteMutator<"insert-byte", mutations::insert_byte, 1> {};
struct DeleteByte : detail::ByteMutator<"delete-byte", mutations::delete_byte, 1> {};
struct CloneBlock : detail::ByteMutator<"clone-block", mutations::clone_block, 3> {};
struct InsertRun : detail::ByteMutator<"insert-run", mutations::insert_run, 2> {};
struct CopyBlock : detail::ByteMutator<"copy-block", mutations::copy_block, 4> {};
struct FillBlock : detail::ByteMutator<"fill-block", mutations::fill_block, 2> {};
struct SwapBlocks : detail::ByteMutator<"swap-blocks", mutations::swap_blocks, 1> {};
struct ShuffleBlock : detail::ByteMutator<"shuffle-block", mutations::shuffle_block, 1> {};
struct DeleteBlock : detail::ByteMutator<"delete-block", mutations::delete_block, 4> {};
struct ChangeNumber : detail::ByteMutator<"change-number", mutations::change_number, 1> {};
struct WriteNumber : detail::ByteMutator<"write-number", mutations::write_number, 1> {};
struct OverwriteToken : detail::TokenMutator<"overwrite-token", mutations::overwrite_token, 5> {};
struct InsertToken : detail::TokenMutator<"insert-token", mutations::insert_token, 2> {};
struct SpliceOverwrite : detail::DonorMutator<"splice-overwrite", mutations::splice_overwrite, 4> {
};
struct SpliceInsert : detail::DonorMutator<"splice-insert", mutations::splice_insert, 2> {};
struct SpliceTail : detail::DonorMutator<"splice-tail", mutations::splice_tail, 1> {};
struct SpliceAppend : detail::DonorMutator<"splice-append", mutations::splice_append, 1> {};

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

// The `havoc_mutation` of AFL++'s custom mutators, if any is loaded that has one.
struct CustomHavoc {
  static constexpr std::string_view name = "custom-havoc";
  using Shared = Types<CustomMutators>;

  static bool applies(const Settings& settings) { return CustomMutators::are_wanted(settings); }

  // The other mutators weigh about 100 together.
  static std::size_t weight(const auto& context) {
    return shared<CustomMutators>(context).havoc_percentage();
  }

  static bool mutate(Bytes& input, auto& context) {
    return shared<CustomMutators>(context).havoc(input, context.random(), context.max_size());
  }
};

// All of the above, and any of your own.
template <class... Extra>
[[nodiscard]] auto havoc_mutators(Extra... extra) {
  // clang-format off
  return Mutators{
      FlipBit{}, InvertByte{}, RandomByte{}, StepByte{}, BoundaryValue{}, AddOrSubtract{},
      InsertByte{}, DeleteByte{}, CloneBlock{}, InsertRun{}, CopyBlock{}, FillBlock{}, SwapBlocks{},
      ShuffleBlock{}, DeleteBlock{}, ChangeNumber{}, WriteNumber{}, OverwriteToken{}, InsertToken{},
      SpliceOverwrite{}, SpliceInsert{}, SpliceTail{}, SpliceAppend{}, ChangeField{},
      SpliceArgument{}, CustomHavoc{},
      std::move(extra)...};
  // clang-format on
}

}  // namespace braid
