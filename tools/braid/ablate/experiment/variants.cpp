#include "ablate/experiment/variants.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <braid/base/text.hpp>

namespace braid::ablate {
namespace {

constexpr std::size_t max_members = 64;
constexpr std::array member_keys = {"fuzzer", "command", "flags", "disable", "env", "after"};

void append(std::vector<Word>& words, const std::vector<Word>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Member read_member(const Setting& table) {
  const Setting* fuzzer = table.find("fuzzer");
  const Setting* command = table.find("command");
  Member member{.braid_built = command == nullptr, .environment = read_environment(table)};
  if (const Setting* after = table.find("after")) member.after = after->text();

  const Setting* program = command != nullptr ? command : fuzzer;
  member.words = program != nullptr ? program->words() : split_words({"braid fuzz", table.line});
  if (program != nullptr && member.words.empty()) program->refuse("a program and its arguments");
  for (const char* key : {"fuzzer", "flags", "disable"}) {
    if (command == nullptr || table.find(key) == nullptr) continue;
    throw ExperimentError(
        table.find(key)->line,
        fmt::format("'{}' is for a fuzzer that is built with Braid, and 'command' is a "
                    "whole command line; keep one of them",
                    key));
  }
  if (const Setting* flags = table.find("flags")) append(member.words, flags->words());
  if (const Setting* disable = table.find("disable")) {
    for (const Word& part : disable->words())
      append(member.words, {{"--disable", part.line}, part});
  }
  return member;
}

std::vector<Member> read_members(const Setting& table) {
  const std::vector<Setting> together = table.tables("together");
  if (together.empty()) return {read_member(table)};
  for (const std::string_view key : member_keys) {
    if (key == "env" || table.find(key) == nullptr) continue;
    throw ExperimentError(
        table.find(key)->line,
        fmt::format("this variant has [[variant.together]] tables; move '{}' into one", key));
  }
  if (together.size() > max_members) {
    throw ExperimentError(table.line,
                          fmt::format("at most {} commands can run together", max_members));
  }
  std::vector<Member> members;
  for (const Setting& each : together) {
    each.allow({member_keys.begin(), member_keys.end()});
    Member& member = members.emplace_back(read_member(each));
    std::vector<Word> environment = read_environment(table);
    append(environment, member.environment);
    member.environment = std::move(environment);
  }
  return members;
}

// A key that no placeholder asks for is a flag of Braid's fuzzers.
std::vector<Word> as_flag(const Setting& value) {
  const Word flag{(value.key.size() == 1 ? "-" : "--") + value.key, value.line};
  if (value.kind == Setting::Kind::boolean) {
    return value.value == "true" ? std::vector{flag} : std::vector<Word>{};
  }
  return value.value.empty() ? std::vector<Word>{} : std::vector{flag, value.scalar()};
}

Variant with_value(Variant variant, const Setting& value) {
  const std::string& key = value.key;
  const std::string text = value.scalar().text;
  const bool is_placeholder =
      std::ranges::any_of(variant.members, [&](const Member& each) { return each.uses(key); });
  if (!is_placeholder && std::ranges::none_of(variant.members, &Member::braid_built)) {
    throw ExperimentError(value.line,
                          fmt::format("nothing uses this sweep; put {{{}}} in the command", key));
  }
  const Placeholders values = {{key, text.empty() ? Words{} : Words{text}}};
  for (Member& member : variant.members) {
    if (!is_placeholder && member.braid_built) append(member.words, as_flag(value));
    member.words = substitute(member.words, values);
    for (Word& variable : member.environment) variable = substitute(variable, values);
    member.after = substitute(member.after, values);
  }

  const std::string label = text.empty() ? "none" : text;
  Word& name = variant.name;
  name = mentions(name, key) ? substitute(name, {{key, {label}}})
                             : Word{fmt::format("{} {}={}", name.text, key, label), name.line};
  return variant;
}

std::vector<Variant> swept(const Variant& model, const Setting* sweep, std::size_t room) {
  std::vector<Variant> variants = {model};
  if (sweep == nullptr) return variants;
  for (const Setting& list : sweep->entries()) {
    check_placeholder_name(list);
    if (list.kind != Setting::Kind::list || list.items.empty()) {
      list.refuse("a list of values, such as [3, 10, 30]");
    }
    if (variants.size() * list.items.size() > room) {
      throw ExperimentError(list.line,
                            fmt::format("this sweep makes over {} variants; try fewer values",
                                        Experiment::max_variants));
    }
    std::vector<Variant> product;
    for (const Variant& variant : variants) {
      for (const Setting& value : list.items) product.push_back(with_value(variant, value));
    }
    variants = std::move(product);
  }
  return variants;
}

void check_member(const Member& member, bool must_end, Budget budget, Line line) {
  constexpr std::array set_by_ablate = {"-o", "--output", "--outputdir", "--seed", "--time",
                                        "-V", "--execs",  "-E",          "--"};
  if (member.words.empty()) throw ExperimentError(line, "the sweep leaves this variant no program");
  if (member.braid_built) {
    for (const Word& word : member.words) {
      const std::string flag = word.text.substr(0, word.text.find('='));
      if (std::ranges::find(set_by_ablate, flag) == set_by_ablate.end()) continue;
      throw ExperimentError(word.line,
                            fmt::format("the experiment gives each trial its output, random "
                                        "seed, budget and target; leave out {}",
                                        flag));
    }
  } else if (must_end && !budget.is_time() && !member.uses("execs")) {
    throw ExperimentError(member.words.front().line,
                          "nothing would stop this command at the budget; put {execs} in it");
  }
}

}  // namespace

void read_variants(const Setting& table, Budget budget, std::vector<Variant>& variants) {
  Words keys = {"name", "sweep", "together"};
  keys.insert(keys.end(), member_keys.begin(), member_keys.end());
  table.allow(keys);
  const Setting* name = table.find("name");
  if (name == nullptr)
    throw ExperimentError(table.line, R"(the variant has no name; add name = "...")");
  if (variants.size() >= Experiment::max_variants) {
    throw ExperimentError(table.line, fmt::format("there can be {} variants; split the experiment",
                                                  Experiment::max_variants));
  }

  const Variant model{name->text(), read_members(table)};
  const std::size_t room = Experiment::max_variants - variants.size();
  for (Variant& variant : swept(model, table.find("sweep"), room)) {
    for (const Member& member : variant.members) {
      check_member(member, &member == variant.members.data(), budget, table.line);
    }
    const auto writes = [](const Member& each) { return each.braid_built || each.uses("out"); };
    if (std::ranges::none_of(variant.members, writes)) {
      throw ExperimentError(variant.members.front().words.front().line,
                            "the command must leave its corpus in {out}; put that in it");
    }
    variants.push_back(std::move(variant));
  }
}

std::vector<Word> read_environment(const Setting& table) {
  std::vector<Word> assignments;
  const Setting* environment = table.find("env");
  if (environment == nullptr) return assignments;
  for (const Setting& variable : environment->entries()) {
    if (variable.key.empty() || variable.key.find('=') != std::string::npos) {
      throw ExperimentError(variable.line, "a variable cannot be called " + quoted(variable.key));
    }
    assignments.push_back({variable.key + "=" + variable.scalar().text, variable.line});
  }
  return assignments;
}

void check_placeholder_name(const Setting& setting) {
  constexpr std::array taken = {"out",   "seeds",  "seed",    "trial", "time",
                                "execs", "target", "program", "args"};
  const std::string& name = setting.key;
  if (std::ranges::find(taken, name) != taken.end()) {
    throw ExperimentError(
        setting.line, fmt::format("the experiment itself sets {{{}}}; choose another name", name));
  }
  if (name.starts_with('-') || !mentions({"{" + name + "}"}, name)) {
    throw ExperimentError(setting.line,
                          fmt::format("{} is no name; use letters, digits, _ and -, and "
                                      "leave out a flag's leading dashes",
                                      quoted(name)));
  }
}

}  // namespace braid::ablate
