// The options, counters and switches that the parts of one fuzzer have declared.
//
// A part declares variables of its own, by reference. Their values at that time are the defaults
// that --help shows.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <braid/framework/parts.hpp>

namespace braid {

// How an option is written and explained: {"-o,--output", "DIR", "Where results go"}.
struct Flag {
  std::string names;
  std::string value;  // Empty for a flag that takes none.
  std::string help;
  // For a value that may hold a secret: returns the form in which it may be stored.
  std::function<std::string(std::string)> redact{};
  // For a flag that takes no value: the campaign keeps it, as it keeps the values of parts'
  // options.
  bool is_stored = false;
};

// Both ends are included.
struct Range {
  std::uint64_t min = 0;
  std::uint64_t max = std::numeric_limits<std::uint64_t>::max();
};

// Reads the value of `flag`. Throws UsageError unless it is a whole number in the range.
[[nodiscard]] std::uint64_t parse_number(std::string_view flag, std::string_view text,
                                         Range range = {});

class Declarations {
 public:
  void option(Flag flag, bool& value);
  void option(Flag flag, std::uint64_t& value, Range range = {});
  void option(Flag flag, std::optional<std::uint64_t>& value, Range range = {});
  void option(Flag flag, std::string& value);
  void option(Flag flag, std::vector<std::string>& values);  // May be given many times.

  // Calls `read` each time that the flag is given.
  void option(Flag flag, std::function<void(const std::string&)> read);

  // Another spelling of an option that has been declared, whose value `convert` may rewrite.
  void alias(Flag flag, std::string_view long_name,
             std::function<std::string(const std::string&)> convert = std::identity{});

  // Accepts a flag of the tool that this program replaces, and tells the user that it does nothing.
  // `flag.help` says why.
  void ignored(Flag flag);

  // Shows `value` in stats.json, under the declaring part, and restores it on resuming.
  void counter(std::string name, std::uint64_t& value);

  // Names a file that the part writes in the instance's directory, so that a user's own file of
  // that name is not overwritten.
  void file(std::string name) { files_.push_back(std::move(name)); }

  // The rest is for the framework.

  struct Option {
    Flag flag;
    std::string group;
    std::function<void(const std::string&)> read;
  };
  struct Counter {
    std::string part;
    std::string name;
    std::uint64_t* value;
  };
  struct Switch {
    Role role;
    SlotState* slot;
  };

  // The options and counters that are declared next belong to the part of this name.
  // If it `is_stored`, the campaign keeps the values that its options are given.
  void begin_part(std::string name, bool is_stored = false) {
    part_ = std::move(name);
    is_stored_ = is_stored;
  }
  void add_part(Role role, std::string_view name, SlotState& slot);

  // Acts as if the user had given the flag, if this fuzzer has it.
  void give(std::string_view names, const std::string& value = {}) const;

  // The values to keep, each as "--flag=VALUE" or "--flag".
  [[nodiscard]] const std::vector<std::string>& stored_options() const { return stored_; }
  // Gives those of an earlier start again, but for flags that have been given in this one.
  void restore(const std::vector<std::string>& stored);

  [[nodiscard]] bool has_option(std::string_view names) const;

  // Null if there is no part of that name.
  [[nodiscard]] SlotState* find(std::string_view name) const;

  // Throws UsageError for an unknown name.
  void disable(std::string_view name);

  // Takes the secrets out of a command line; see Flag.
  void redact(std::vector<std::string>& words) const;

  [[nodiscard]] const std::vector<Option>& options() const { return options_; }
  [[nodiscard]] const std::vector<Counter>& counters() const { return counters_; }
  [[nodiscard]] const std::vector<Switch>& switches() const { return switches_; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

 private:
  void store(const Flag& flag, const std::string& value);

  std::string part_;
  bool is_stored_ = false;
  std::vector<Option> options_;
  std::vector<Counter> counters_;
  std::vector<Switch> switches_;
  std::vector<std::string> stored_;
  std::vector<std::string> notices_;
  std::vector<std::string> files_;
};

}  // namespace braid
