#include <braid/framework/declarations.hpp>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {

std::uint64_t parse_number(std::string_view flag, std::string_view text, Range range) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= range.min && value <= range.max) {
    return value;
  }
  const std::string wanted = range.max == Range{}.max
                                 ? fmt::format("of at least {}", range.min)
                                 : fmt::format("from {} to {}", range.min, range.max);
  throw UsageError(fmt::format("{} takes a whole number {}, not {}", flag, wanted, quoted(text)));
}

void Declarations::option(Flag flag, bool& value) {
  option(std::move(flag), [&value](const std::string&) { value = true; });
}

void Declarations::option(Flag flag, std::uint64_t& value, Range range) {
  flag.help += fmt::format(" ({})", value);
  option(flag, [&value, range, names = flag.names](const std::string& text) {
    value = parse_number(names, text, range);
  });
}

void Declarations::option(Flag flag, std::optional<std::uint64_t>& value, Range range) {
  std::string names = flag.names;
  option(std::move(flag), [&value, range, names = std::move(names)](const std::string& text) {
    value = parse_number(names, text, range);
  });
}

void Declarations::option(Flag flag, std::string& value) {
  if (!value.empty()) flag.help += fmt::format(" ({})", value);
  option(std::move(flag), [&value](const std::string& text) { value = text; });
}

void Declarations::option(Flag flag, std::vector<std::string>& values) {
  option(std::move(flag), [&values](const std::string& text) { values.push_back(text); });
}

void Declarations::option(Flag flag, std::function<void(const std::string&)> read) {
  // Two parts of one type declare the same flag, and it sets both.
  const auto same = std::ranges::find_if(
      options_, [&](const Option& option) { return option.flag.names == flag.names; });
  if (same == options_.end()) {
    if (flag.is_stored || (is_stored_ && !flag.value.empty() && !flag.redact)) {
      read = [this, flag, read = std::move(read)](const std::string& text) {
        read(text);
        store(flag, text);
      };
    }
    options_.push_back({std::move(flag), part_, std::move(read)});
    return;
  }
  same->read = [first = std::move(same->read), second = std::move(read)](const std::string& text) {
    first(text);
    second(text);
  };
}

// A campaign may be resumed from another directory.
void Declarations::store(const Flag& flag, const std::string& value) {
  if (flag.value.empty()) return stored_.push_back(flag.names);
  std::error_code absent;
  const bool is_path = (flag.value.starts_with("FILE") || flag.value.starts_with("DIR")) &&
                       std::filesystem::exists(value, absent);
  stored_.push_back(flag.names + '=' +
                    (is_path ? std::filesystem::absolute(value, absent).native() : value));
}

void Declarations::restore(const std::vector<std::string>& stored) {
  const auto names_of = [](const std::string& option) {
    return option.substr(0, option.find('='));
  };
  const std::vector<std::string> given = stored_;
  for (const std::string& option : stored) {
    const std::string names = names_of(option);
    const bool has_value = names != option;
    const bool is_known = std::ranges::any_of(options_, [&](const Option& each) {
      return each.flag.names == names && (has_value || each.flag.is_stored);
    });
    if (!is_known || std::ranges::count(given, names, names_of) > 0) continue;
    give(names, has_value ? option.substr(names.size() + 1) : "");
    notices_.push_back("as before: " + printable(option));
  }
}

void Declarations::alias(Flag flag, std::string_view long_name,
                         std::function<std::string(const std::string&)> convert) {
  const auto original = std::ranges::find_if(
      options_, [&](const Option& option) { return option.flag.names.ends_with(long_name); });
  if (original == options_.end()) throw std::logic_error(fmt::format("no option {}", long_name));
  if (!flag.redact) flag.redact = original->flag.redact;
  if (flag.help.empty()) flag.help = fmt::format("The same as {}", long_name);
  option(std::move(flag), [read = original->read, convert = std::move(convert)](
                              const std::string& text) { read(convert(text)); });
}

void Declarations::ignored(Flag flag) {
  std::string notice = fmt::format("{} is ignored: {}", flag.names, flag.help);
  flag.help = "Ignored: " + flag.help;
  option(std::move(flag),
         [this, notice = std::move(notice)](const std::string&) { notices_.push_back(notice); });
}

void Declarations::counter(std::string name, std::uint64_t& value) {
  counters_.push_back({part_, std::move(name), &value});
}

void Declarations::add_part(Role role, std::string_view name, SlotState& slot) {
  std::string unique(name);
  for (int copy = 2; find(unique) != nullptr; ++copy) unique = fmt::format("{}-{}", name, copy);
  slot.name = std::move(unique);
  switches_.push_back({role, &slot});
}

bool Declarations::has_option(std::string_view names) const {
  return std::ranges::any_of(options_,
                             [&](const Option& each) { return each.flag.names == names; });
}

void Declarations::give(std::string_view names, const std::string& value) const {
  for (const Option& option : options_) {
    if (option.flag.names == names) option.read(value);
  }
}

void Declarations::disable(std::string_view name) {
  SlotState* slot = find(name);
  if (slot == nullptr) {
    throw UsageError(fmt::format("--disable: there is no part called {}; --list-parts names them",
                                 quoted(name)));
  }
  slot->enabled = false;
}

void Declarations::redact(std::vector<std::string>& words) const {
  for (const Option& option : options_) {
    if (!option.flag.redact) continue;
    for (const std::string& name : split(option.flag.names, ",")) {
      const std::string joined = name.starts_with("--") ? name + '=' : name;
      for (bool is_value = false; std::string & word : words) {
        if (is_value) {
          word = option.flag.redact(word);
        } else if (word != name && word.starts_with(joined)) {
          word.replace(joined.size(), std::string::npos,
                       option.flag.redact(word.substr(joined.size())));
        }
        is_value = word == name;
      }
    }
  }
}

SlotState* Declarations::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(switches_, [&](const Switch& each) { return each.slot->name == name; });
  return found == switches_.end() ? nullptr : found->slot;
}

}  // namespace braid
