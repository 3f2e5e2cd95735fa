#include <braid/stages/detail/text/recombiner.hpp>

#include <array>
#include <optional>

namespace braid::text {
namespace {

constexpr std::array numerals = {"0",          "1",
                                 "2",          "3",
                                 "-1",         "7",
                                 "16",         "64",
                                 "100",        "255",
                                 "256",        "1000",
                                 "65536",      "0.5",
                                 "-2.5",       "1e308",
                                 "1e-9",       "0x7f",
                                 "2147483647", "-2147483648",
                                 "4294967296", "9223372036854775807"};
constexpr std::array operators = {"+",  "-",  "*",  "/",  "%",  "^",  "&",  "|",  "~",  "!",  "<",
                                  ">",  "=",  "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "..",
                                  "//", "++", "+=", "?",  ":",  ".",  "#",  "$",  "@",  "\\"};
constexpr std::array<std::string_view, 4> brackets = {"()", "()", "[]", "{}"};

// One change to a document, at or just after a lexeme. Each returns nothing if it does not apply.
class Change {
 public:
  using Result = std::optional<std::string>;

  Change(const Document& document, std::size_t position, const Sources& sources)
      : document_(document), position_(position), sources_(sources), random_(sources.random) {}

  Result replace_word() {
    const auto word = next_of(document_, position_, {Kind::word});
    if (!word) return {};
    return document_.with({*word, *word + 1}, random_.one_in(2)
                                                  ? std::string(sources_.vocabulary.word_near(
                                                        document_.text_at(*word), random_))
                                                  : some_word());
  }

  Result insert_word() {
    std::string words = some_word() + ' ';
    if (random_.one_in(3)) words += some_operand() + ' ';
    return document_.with({position_, position_ + random_.below(2) * is_plain(position_)}, words);
  }

  Result replace_operand() {
    const auto operand = operand_here();
    return operand ? Result(document_.with(*operand, some_operand())) : Result();
  }

  // Makes an operand part of a larger one.
  Result wrap_operand() {
    const auto operand = operand_here();
    if (!operand) return {};
    std::string text(document_.text_of(*operand));
    const std::string_view pair = random_.pick(brackets);
    const std::string other = some_operand();
    const bool takes_other = random_.one_in(2);
    switch (random_.below(6)) {
      case 0:
        text = pair[0] + text + pair[1];
        break;
      case 1:
        text = some_word() + '(' + text + (takes_other ? ", " + other : "") + ')';
        break;
      case 2:
        text += '.' + some_word() + '(' + (takes_other ? other : "") + ')';
        break;
      case 3:
        text += pair[0] + other + pair[1];
        break;
      case 4:
        text = some_symbol() + text;
        break;
      default:
        text += ' ' + (random_.one_in(4) ? some_word() : some_symbol()) + ' ' + other;
    }
    return document_.with(*operand, text);
  }

  // Strings hold small languages of their own, such as formats and patterns.
  Result change_string() {
    const auto string = next_of(document_, position_, {Kind::string});
    if (!string) return {};
    std::string text(document_.text_at(*string));
    const std::size_t at = random_.between(1, text.size() - 1);
    const std::size_t replaced = std::min(random_.below(3), text.size() - 1 - at);
    std::string added = random_.one_in(6) ? some_word() : "";
    for (std::size_t left = random_.below(4); left > 0; --left) {
      const auto letter = static_cast<char>(random_.between(' ', '~'));
      added += random_.one_in(3) ? text[random_.below(text.size())] : letter;
    }
    std::erase(added, text[0]);
    return document_.with({*string, *string + 1}, text.replace(at, replaced, added));
  }

  Result replace_symbol() {
    const auto symbol = next_of(document_, position_, {Kind::symbol, Kind::comma});
    return symbol ? Result(document_.with({*symbol, *symbol + 1}, some_symbol())) : Result();
  }

  Result change_list() {
    Piece item = document_.item_around(position_);
    if (random_.one_in(3) && item.first > 0 && document_[item.first - 1].kind == Kind::comma)
      return document_.with({item.first - 1, item.last}, "");
    const Fragment& donor = sources_.fragments.donor(random_);
    std::string other(
        donor.document.text_of(donor.document.item_around(donor.some_position(random_))));
    if (random_.one_in(2)) other = some_operand();
    if (random_.one_in(2)) return document_.with(item, other);
    return document_.with({item.last, item.last}, ", " + other);
  }

  // Both texts have some lexeme, and what follows it in one will probably do in the other.
  Result cross_over() {
    constexpr std::size_t longest_run = 12;
    const Document& donor = sources_.fragments.donor(random_).document;
    const std::string_view anchor = document_.text_at(position_);
    std::size_t there = random_.below(donor.size());
    for (std::size_t left = donor.size(); donor.text_at(there) != anchor;
         there = (there + 1) % donor.size()) {
      if (--left == 0) return {};
    }
    const Piece old = document_.run_from(position_ + 1, random_.below(longest_run));
    // The run ends where the same lexeme follows, too.
    const std::string_view after = old.last < document_.size() ? document_.text_at(old.last) : "\n";
    for (std::size_t count = random_.below(longest_run / 2); count < 2 * longest_run; ++count) {
      const Piece run = donor.run_from(there + 1, count);
      if (run.last == donor.size() || donor.text_at(run.last) == after)
        return document_.with(old, std::string(donor.text_of(run)) + (after == "\n" ? "" : " "));
    }
    return {};
  }

  Result insert_statement() {
    const Fragment& donor = sources_.fragments.donor(random_);
    std::string text(random_.one_in(4) ? donor.document.text()
                                       : donor.document.text_of(donor.document.statement_around(
                                             donor.some_position(random_))));
    if (random_.one_in(16)) text = sources_.vocabulary.any_phrase(random_);
    if (!text.ends_with('\n')) text += '\n';
    const Piece here = document_.statement_around(position_);
    if (random_.one_in(4)) return document_.with(here, text);
    const std::size_t place = random_.one_in(2) ? here.first : here.last;
    const bool ends_line = place == 0 || document_[place - 1].kind == Kind::ending;
    return document_.with({place, place}, ends_line ? text : '\n' + text);
  }

  // Repeats a statement with a change in the copy, so that the original can set the scene.
  Result vary_statement() {
    const Piece here = document_.statement_around(position_);
    const Document copy{std::string(document_.text_of(here))};
    if (copy.size() == 0) return {};
    Change change(copy, random_.one_in(2) ? 0 : random_.below(copy.size()), sources_);
    const Result varied = random_.one_in(3) ? change.replace_operand() : change.replace_word();
    if (!varied) return {};
    return document_.with(here, copy.text() + (copy.text().ends_with('\n') ? "" : "\n") + *varied);
  }

  Result delete_or_repeat() {
    const Piece run = random_.one_in(4) ? document_.statement_around(position_)
                                        : document_.run_from(position_, random_.between(1, 4));
    std::string copies;
    for (std::size_t left = random_.one_in(2) ? 0 : random_.between(2, 2U << random_.below(5));
         left > 0; --left)
      copies.append(document_.text_of(run)).push_back(' ');
    return document_.with(run, copies);
  }

 private:
  static std::optional<std::size_t> next_of(const Document& document, std::size_t position,
                                            std::initializer_list<Kind> kinds) {
    for (std::size_t step = 0; step < document.size(); ++step) {
      const std::size_t at = (position + step) % document.size();
      if (std::ranges::count(kinds, document[at].kind) > 0) return at;
    }
    return std::nullopt;
  }

  static std::optional<Piece> operand_in(const Document& document, std::size_t position) {
    const auto start =
        next_of(document, position, {Kind::word, Kind::number, Kind::string, Kind::opening});
    return start ? std::optional(document.operand_at(*start)) : std::nullopt;
  }

  [[nodiscard]] std::optional<Piece> operand_here() const {
    return operand_in(document_, position_);
  }

  [[nodiscard]] bool is_plain(std::size_t position) const {
    return document_[position].partner == position;
  }

  // A lexeme of that kind from this text or another, or `otherwise`.
  std::string borrowed(Kind kind, std::string_view otherwise) {
    const Fragment& donor = sources_.fragments.donor(random_);
    const bool is_own = random_.one_in(4);
    const Document& source = is_own ? document_ : donor.document;
    const std::size_t start = is_own ? random_.below(source.size()) : donor.some_position(random_);
    const auto found = next_of(source, start, {kind});
    return std::string(found ? source.text_at(*found) : otherwise);
  }

  std::string some_word() {
    std::string_view word = sources_.vocabulary.any_word(random_);
    if (random_.one_in(8)) word = braid::text_of(sources_.tokens.pick(random_));
    return word.empty() || random_.one_in(2) ? borrowed(Kind::word, "a") : std::string(word);
  }

  std::string some_symbol() {
    const std::string_view usual = random_.pick(operators);
    return random_.one_in(3) ? borrowed(Kind::symbol, usual) : std::string(usual);
  }

  std::string some_operand() {
    switch (random_.below(8)) {
      case 0:
      case 1:
        return random_.pick(numerals);
      case 2:
        return borrowed(Kind::string, "\"a\"");
      case 3: {
        const char quote = borrowed(Kind::string, "\"")[0];
        return quote + some_word() + quote;
      }
      case 4:
        return some_word();
      default:
        const Fragment& donor = sources_.fragments.donor(random_);
        const auto operand = operand_in(donor.document, donor.some_position(random_));
        return operand ? std::string(donor.document.text_of(*operand)) : "0";
    }
  }

  const Document& document_;
  std::size_t position_;
  const Sources& sources_;
  Random& random_;
};

// A change that is listed more than once is that much likelier.
constexpr std::array changes = {
    &Change::replace_word,   &Change::replace_word,     &Change::replace_word,
    &Change::insert_word,    &Change::replace_operand,  &Change::replace_operand,
    &Change::wrap_operand,   &Change::wrap_operand,     &Change::change_string,
    &Change::replace_symbol, &Change::change_list,      &Change::cross_over,
    &Change::cross_over,     &Change::insert_statement, &Change::insert_statement,
    &Change::vary_statement, &Change::delete_or_repeat};

std::string changed(const Document& document, std::size_t position, const Sources& sources) {
  for (;;) {
    Change change(document, position, sources);
    if (Change::Result text = (change.*sources.random.pick(changes))()) return std::move(*text);
  }
}

}  // namespace

// Every further change makes it likelier that the target refuses the text, so most get one.
std::string recombined(const Fragment& fragment, const Sources& sources) {
  Random& random = sources.random;
  const std::size_t position = fragment.some_position(random);
  std::string text = changed(fragment.document, position, sources);
  while (random.one_in(3)) {
    const Document document(text);
    if (document.size() == 0) break;
    const std::size_t nearby = std::min(position + random.below(4), document.size() - 1);
    text = changed(document, random.one_in(2) ? nearby : random.below(document.size()), sources);
  }
  return text;
}

}  // namespace braid::text
