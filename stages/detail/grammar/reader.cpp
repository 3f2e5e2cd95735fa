#include <braid/stages/detail/grammar/reader.hpp>

#include <filesystem>
#include <map>
#include <set>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>

namespace braid::grammar {
namespace {

using Json = nlohmann::json;

constexpr std::size_t largest_file = 16 << 20;
constexpr int deepest_json = 3;

struct Shipped {
  std::string_view name;
  std::string_view json;
};

constexpr Shipped shipped_grammars[] = {
#include "shipped_grammars.inc"
};

class Builder {
 public:
  Nonterminal nonterminal(const std::string& name) {
    const auto [known, is_new] = numbers_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return known->second;
  }

  void start_rule(const std::string& head) { rules_.push_back({nonterminal(head)}); }
  void add_text(std::string_view text) { rules_.back().texts.back() += text; }
  void add_child(const std::string& name) {
    rules_.back().children.push_back(nonterminal(name));
    rules_.back().texts.emplace_back();
  }

  Grammar finish() {
    if (names_.empty()) throw UsageError("it has no rule");
    Nonterminal start = 0;
    for (const char* usual : {"START", "<START>", "<start>"}) {
      if (numbers_.contains(usual)) start = numbers_[usual];
    }
    return {names_, std::move(rules_), start};
  }

 private:
  std::map<std::string, Nonterminal> numbers_;
  std::vector<std::string> names_;
  std::vector<Rule> rules_;
};

bool is_list_of_strings(const Json& json) {
  return json.is_array() && std::ranges::all_of(json, &Json::is_string);
}

bool looks_like_a_name(std::string_view word) {
  return word.starts_with('<') && word.ends_with('>') && word.size() > 2 &&
         consists_of(word.substr(1, word.size() - 2), "_-");
}

// A word is a nonterminal if it has rules, and otherwise text.
void read_grammar_mutators(const Json& json, Builder& builder, std::vector<std::string>& warnings) {
  std::set<std::string> doubtful;
  for (const auto& [head, rules] : json.items()) {
    if (!rules.is_array() || !std::ranges::all_of(rules, is_list_of_strings)) {
      throw UsageError(fmt::format(
          R"(the rules of {} must be lists of strings, as in [["a", "<b>"], []])", quoted(head)));
    }
    for (const Json& rule : rules) {
      builder.start_rule(head);
      for (const Json& each : rule) {
        const auto& word = each.get_ref<const std::string&>();
        json.contains(word) ? builder.add_child(word) : builder.add_text(word);
        if (!json.contains(word) && looks_like_a_name(word)) doubtful.insert(word);
      }
    }
  }
  constexpr std::size_t most_named = 8;
  if (doubtful.empty()) return;
  const auto end = std::next(doubtful.begin(),
                             static_cast<std::ptrdiff_t>(std::min(doubtful.size(), most_named)));
  warnings.push_back(fmt::format("these have no rules, so they are plain text: {}{}",
                                 fmt::join(doubtful.begin(), end, " "),
                                 end != doubtful.end() ? " ..." : ""));
}

// {NAME} or {NAME:label} is a nonterminal, and \{ and \} are braces.
void read_nautilus_rule(const std::string& head, std::string_view text, Builder& builder) {
  builder.start_rule(head);
  while (!text.empty()) {
    std::size_t used = 1;
    if (text.starts_with("\\{") || text.starts_with("\\}")) {
      builder.add_text(text.substr(used++, 1));
    } else if (text.front() != '{') {
      builder.add_text(text.substr(0, 1));
    } else {
      used = text.find('}') + 1;
      const std::string_view name = text.substr(1, text.find_first_of(":}") - 1);
      if (used == 0 || !consists_of(name, "_-")) {
        throw UsageError(fmt::format(
            R"(a rule of {} has a brace that starts no name; write it as \\{{)", quoted(head)));
      }
      builder.add_child(std::string(name));
    }
    text.remove_prefix(used);
  }
}

void read_nautilus(const Json& json, Builder& builder) {
  for (std::size_t number = 1; const Json& rule : json) {
    if (!is_list_of_strings(rule) || rule.size() != 2) {
      throw UsageError(fmt::format(
          R"(rule {} must be two strings, as in ["LIST", "{{ITEM}}, {{LIST}}"])", number));
    }
    read_nautilus_rule(rule[0].get<std::string>(), rule[1].get_ref<const std::string&>(), builder);
    ++number;
  }
}

std::string text_from(const std::string& source) try {
  std::error_code absent;
  const auto* const shipped = std::ranges::find(shipped_grammars, source, &Shipped::name);
  if (shipped != std::end(shipped_grammars) && !std::filesystem::is_regular_file(source, absent)) {
    return std::string(shipped->json);
  }
  return std::string(text_of(read_file(source, largest_file)));
} catch (const std::system_error& error) {
  throw UsageError(error.code() == std::errc::file_too_large
                       ? "it has over 16 MiB; make it smaller"
                       : error.code().message() + "; name a file of JSON, or json, lua or sql");
}

}  // namespace

Grammar parse_grammar(std::string_view json, std::vector<std::string>& warnings) try {
  Builder builder;
  std::set<std::string> heads;
  const Json parsed =
      Json::parse(json, [&](int depth, Json::parse_event_t event, const Json& value) {
        if (depth > deepest_json) throw UsageError("it is nested too deeply to be a grammar");
        if (depth != 1 || event != Json::parse_event_t::key) return true;
        // This sees the keys in their order, and a repeated one, whose first rules would be lost.
        const auto& head = value.get_ref<const std::string&>();
        if (!heads.insert(head).second)
          throw UsageError(quoted(head) + " is there twice; join its rules");
        builder.nonterminal(head);
        return true;
      });
  if (parsed.is_object()) read_grammar_mutators(parsed, builder, warnings);
  if (parsed.is_array()) read_nautilus(parsed, builder);
  return builder.finish();
} catch (const Json::exception& error) {
  const std::string_view message = error.what();
  throw UsageError("it is not JSON in UTF-8: " +
                   printable(message.substr(message.find(' ') + 1, 200)));
}

Grammar load_grammar(const std::string& source, std::vector<std::string>& warnings) try {
  return parse_grammar(text_from(source), warnings);
} catch (const UsageError& error) {
  throw UsageError(fmt::format("--grammar {}: {}", quoted(source), error.what()));
}

}  // namespace braid::grammar
