// A model gives a result that holds for other inputs too, not only for those on this path. So it
// looks some way past the byte that decides the call in this run: one query can then ask for a
// longer string, or for a match that is further on.
#include <braid/emulator/tracer/modes/library.hpp>

namespace braid::runtime::tracer {
namespace {

constexpr std::uint64_t unbounded = ~std::uint64_t{0};
constexpr std::uint64_t word_size = 8;

// How far a model looks past the deciding byte. A symbolic byte may be sought in a whole alphabet.
constexpr unsigned look_ahead = 64;
constexpr unsigned alphabet_look_ahead = 256;

// A model's conditions beyond this many are concretised.
constexpr std::size_t max_conditions = 1024;

// Memory that a function is given, as far as it can be read.
class Buffer {
 public:
  Buffer(const LibraryCall& call, unsigned argument)
      : recorder_(call.recorder),
        start_(call.fixed(call.arguments[argument])),
        readable_end_(page_floor(start_)) {}

  [[nodiscard]] Address start() const { return start_; }

  // Whether the bytes up to and including this one can be read.
  [[nodiscard]] bool reaches(std::uint64_t index) {
    while (start_ + index >= readable_end_) {
      if (!bridge_can_access(readable_end_, 1, PROT_READ)) return false;
      readable_end_ += page_size;
    }
    return true;
  }

  [[nodiscard]] bool is_symbolic(std::uint64_t index) const {
    return recorder_.memory().get(start_ + index).symbolic();
  }
  [[nodiscard]] bool may_be_zero(std::uint64_t index) const {
    return *host_bytes(start_ + index) == 0 || is_symbolic(index);
  }
  [[nodiscard]] bool is_zero(std::uint64_t index) const {
    return *host_bytes(start_ + index) == 0 && !is_symbolic(index);
  }

  [[nodiscard]] Term word(std::uint64_t index, std::uint64_t size) const {
    return recorder_.load(start_ + index, static_cast<unsigned>(8 * size));
  }
  [[nodiscard]] Term byte(std::uint64_t index) const {
    return is_symbolic(index) ? word(index, 1)
                              : recorder_.terms().constant(*host_bytes(start_ + index), 8);
  }

 private:
  Recorder& recorder_;
  Address start_;
  Address readable_end_;
};

// `if (c1) r1; else if (c2) r2; ...`, built as the conditions are met.
class FirstThatHolds {
 public:
  FirstThatHolds(Recorder& recorder, unsigned patience) : recorder_(recorder), left_(patience) {}

  // Whether more conditions are wanted.
  [[nodiscard]] bool open() const { return left_ > 0; }

  void add(Term condition, Term result) {
    if (!open()) return;
    if (condition.symbolic() && arms_.size() >= max_conditions) {
      recorder_.concretised("long string");
      condition = condition.concretised();
    }
    if (!is(condition, 0)) arms_.emplace_back(condition, result);
    decided_ = decided_ || condition.value != 0;
    left_ = is(condition, 1) ? 0 : left_ - (decided_ ? 1 : 0);
  }

  [[nodiscard]] Term otherwise(Term result) const {
    for (std::size_t arm = arms_.size(); arm-- > 0;) {
      result = ite(arms_[arm].first, arms_[arm].second, result);
    }
    return result;
  }

 private:
  Recorder& recorder_;
  std::vector<std::pair<Term, Term>> arms_;
  unsigned left_;
  bool decided_ = false;
};

Term number(const LibraryCall& call, std::uint64_t value) {
  return call.recorder.terms().constant(value, 8 * bridge_word_size);
}

// Compares a word at a time, so that equality is a conjunction of a few wide comparisons.
Prediction compare(const LibraryCall& call, std::uint64_t limit, bool as_strings) {
  Buffer a(call, 0);
  Buffer b(call, 1);
  const Term no = call.recorder.terms().constant(0, 1);
  FirstThatHolds equal(call.recorder, look_ahead);
  FirstThatHolds less(call.recorder, look_ahead);
  const auto available = [&](std::uint64_t at) {
    return at < limit && a.reaches(at) && b.reaches(at);
  };
  const auto may_end = [&](std::uint64_t at) {
    return as_strings &&
           (a.is_zero(at) || b.is_zero(at) || (a.may_be_zero(at) && b.may_be_zero(at)));
  };

  for (std::uint64_t start = 0, last = 0; equal.open() && available(start); start = ++last) {
    while (last - start + 1 < word_size && !may_end(last) && available(last + 1)) ++last;
    const Term left = a.word(start, last - start + 1);
    const Term right = b.word(start, last - start + 1);
    const Term differ = ~eq(left, right);
    const Term left_in_order = unary(Op::swap_bytes, left);
    equal.add(differ, no);
    less.add(differ, ult(left_in_order, unary(Op::swap_bytes, right)));
    if (!may_end(last)) continue;
    const Term ends = eq((b.is_zero(last) ? b : a).byte(last), 0);
    equal.add(ends, ~no);
    less.add(ends, no);
  }
  return {equal.otherwise(~no), less.otherwise(no)};
}

Term string_length(const LibraryCall& call, Buffer& text, std::uint64_t limit) {
  FirstThatHolds length(call.recorder, look_ahead);
  std::uint64_t at = 0;
  for (; length.open() && at < limit && text.reaches(at); ++at) {
    if (text.may_be_zero(at)) length.add(eq(text.byte(at), 0), number(call, at));
  }
  return length.otherwise(number(call, at));
}

Prediction measure(const LibraryCall& call, std::uint64_t limit) {
  Buffer text(call, 0);
  return {string_length(call, text, limit)};
}

enum class AtTerminator : std::uint8_t { go_on, give_null, give_it };

Prediction find_byte(const LibraryCall& call, std::uint64_t limit, AtTerminator at_terminator) {
  Buffer text(call, 0);
  const Term wanted = bits(call.arguments[1], 0, 8);
  const unsigned per_position = at_terminator == AtTerminator::go_on ? 1 : 2;
  FirstThatHolds found(call.recorder,
                       per_position * (wanted.symbolic() ? alphabet_look_ahead : look_ahead));
  for (std::uint64_t at = 0; found.open() && at < limit && text.reaches(at); ++at) {
    const Term byte = text.byte(at);
    const Term here = number(call, text.start() + at);
    found.add(eq(byte, wanted), here);
    if (at_terminator == AtTerminator::go_on) continue;
    found.add(eq(byte, 0), at_terminator == AtTerminator::give_it ? here : here.literal(0));
  }
  return {found.otherwise(number(call, 0))};
}

Prediction find_string(const LibraryCall& call) {
  Buffer text(call, 0);
  Buffer wanted(call, 1);
  const std::uint64_t size = call.fixed(string_length(call, wanted, unbounded));
  FirstThatHolds found(call.recorder, 2 * look_ahead);
  for (std::uint64_t at = 0;
       found.open() && text.reaches(at + std::max<std::uint64_t>(size, 1) - 1); ++at) {
    Term matches = call.recorder.terms().constant(1, 1);
    for (std::uint64_t done = 0; done < size && !is(matches, 0); done += word_size) {
      const std::uint64_t part = std::min(word_size, size - done);
      const Term next = text.word(at + done, part);
      matches = matches & eq(next, wanted.word(done, part));
    }
    found.add(matches, number(call, text.start() + at));
    found.add(eq(text.byte(at), 0), number(call, 0));
  }
  return {found.otherwise(number(call, 0))};
}

Prediction copy(const LibraryCall& call) {
  const Address to = call.fixed(call.arguments[0]);
  const Address from = call.fixed(call.arguments[1]);
  call.recorder.memory().copy(to, from, call.fixed(call.arguments[2]));
  return {};
}

// Fixing the length makes a query, whose answers are shorter and longer strings.
Prediction copy_string(const LibraryCall& call, std::optional<std::uint64_t> padded_size) {
  const Address to = call.fixed(call.arguments[0]);
  Buffer from(call, 1);
  const std::uint64_t limit = padded_size.value_or(unbounded);
  const std::uint64_t size = std::min(call.fixed(string_length(call, from, limit)) + 1, limit);
  call.recorder.memory().copy(to, from.start(), size);
  call.recorder.memory().clear(to + size, padded_size.value_or(size) - size);
  return {};
}

Prediction fill(const LibraryCall& call) {
  const Address to = call.fixed(call.arguments[0]);
  const std::uint64_t size = call.fixed(call.arguments[2]);
  const Term byte = bits(call.arguments[1], 0, 8);
  call.recorder.memory().clear(to, size);
  if (!byte.symbolic()) return {};
  // This is as many bytes as an input of 1 MiB could make symbolic by other means.
  constexpr std::uint64_t most_bytes = 1 << 20;
  if (size > most_bytes) call.recorder.concretised("long string");
  for (std::uint64_t at = 0; at < std::min(size, most_bytes); ++at) {
    call.recorder.store(to + at, byte, 8);
  }
  return {};
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Term Prediction::result(Term real) const {
  if (!less) return value.symbolic() ? observed(value, real.value) : real;
  const std::int64_t outcome = to_signed(real.value, 32);
  const auto signed_constant = [&](std::int64_t number) {
    return real.pool().constant(static_cast<std::uint64_t>(number), 32);
  };
  const Term order = ite(*less, signed_constant(std::min<std::int64_t>(outcome, -1)),
                         signed_constant(std::max<std::int64_t>(outcome, 1)));
  return observed(deposit(real, ite(value, order.literal(0), order), 0, 32), real.value);
}

std::optional<Function> library_function(std::string_view name) {
  using Call = const LibraryCall&;
  using enum AtTerminator;
  // A fortified function has the same first arguments.
  if (name.starts_with("__") && name.ends_with("_chk")) name = name.substr(2, name.size() - 6);

  constexpr static auto third = [](Call call) { return call.fixed(call.arguments[2]); };
  constexpr static std::pair<std::string_view, Prediction (*)(Call)> models[] = {
      {"strcmp", [](Call call) { return compare(call, unbounded, true); }},
      {"strncmp", [](Call call) { return compare(call, third(call), true); }},
      {"memcmp", [](Call call) { return compare(call, third(call), false); }},
      {"bcmp", [](Call call) { return compare(call, third(call), false); }},
      {"strlen", [](Call call) { return measure(call, unbounded); }},
      {"strnlen", [](Call call) { return measure(call, call.fixed(call.arguments[1])); }},
      {"memchr", [](Call call) { return find_byte(call, third(call), go_on); }},
      {"strchr", [](Call call) { return find_byte(call, unbounded, give_null); }},
      {"strchrnul", [](Call call) { return find_byte(call, unbounded, give_it); }},
      {"strstr", find_string},
      {"memcpy", copy},
      {"mempcpy", copy},
      {"memmove", copy},
      {"memset", fill},
      {"strcpy", [](Call call) { return copy_string(call, {}); }},
      {"stpcpy", [](Call call) { return copy_string(call, {}); }},
      {"strncpy", [](Call call) { return copy_string(call, third(call)); }},
  };
  for (const auto& [known, model] : models) {
    if (known == name) return Function{Function::Kind::modelled, model};
  }
  if (is_among(name, {"printf", "fprintf", "vprintf", "vfprintf", "dprintf", "puts", "fputs",
                      "fputs_unlocked", "fwrite", "fwrite_unlocked", "putc", "fputc", "putchar",
                      "fflush", "perror"})) {
    return Function{Function::Kind::output};
  }
  if (is_among(name, {"sprintf", "snprintf", "vsprintf", "vsnprintf", "asprintf", "vasprintf"})) {
    return Function{Function::Kind::quiet};
  }
  constexpr static std::pair<std::string_view, unsigned> allocators[] = {
      {"malloc", 0b1}, {"calloc", 0b11},   {"realloc", 0b10},       {"reallocarray", 0b110},
      {"free", 0},     {"memalign", 0b11}, {"aligned_alloc", 0b11}, {"posix_memalign", 0b110}};
  for (const auto& [known, sizes] : allocators) {
    if (known == name) return Function{.kind = Function::Kind::allocator, .sizes = sizes};
  }
  return {};
}

}  // namespace braid::runtime::tracer
