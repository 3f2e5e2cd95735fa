#include <braid/solvers/query_file.hpp>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <z3++.h>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/z3/importer.hpp>
#include <braid/solvers/z3/script.hpp>

namespace braid::solvers {
namespace {

using Source = detail::Script::Assertion;

// Z3 reports `(error "line 3 column 9: what")`, once for each error. The first is the cause.
QueryError parse_error(const detail::Script& script, std::string_view report) {
  constexpr std::string_view opening = "(error \"line ";
  if (!report.starts_with(opening)) return QueryError{std::string{report}};
  report = report.substr(opening.size(), report.find("\")\n") - opening.size());
  std::size_t line = 0;
  std::from_chars(report.data(), report.data() + report.size(), line);
  std::string what{report.substr(report.find(": ") + 2)};
  std::ranges::replace(what, '\n', ' ');
  return QueryError{(line - 1 < script.places.size() ? script.places[line - 1].prefix() : "") +
                    what};
}

z3::expr_vector assertions_of(z3::context& context, const detail::Script& script) {
  try {
    return context.parse_string(script.text.c_str());
  } catch (const z3::exception& error) {
    throw parse_error(script, error.msg());
  }
}

class Reader {
 public:
  Reader(z3::context& context, ExprPool& pool) : importer_(context, pool) {}

  void define(const z3::expr& name, const z3::expr& term, const Source& source) {
    importer_.define(name, term);
    if (const z3::expr meaning = resolved(term); meaning.is_and() && !source.is_equation) {
      conjunctions_.emplace(name, meaning);
    }
  }

  void declare(const z3::expr& constant, const detail::Script::Constant& source,
               Variables& variables, ExprPool& pool) try {
    const unsigned width = importer_.width(constant);
    importer_.define(constant,
                     variables.add({source.name, width, constant.is_bool(), source.checks}, pool));
  } catch (const QueryError&) {  // NOLINT(bugprone-empty-catch): a query that uses it says why.
  }

  Query read(const z3::expr& assertion, const Source& source) {
    Query query{source.line};
    const z3::expr whole = resolved(assertion);
    const unsigned count = whole.is_and() && !source.is_equation ? whole.num_args() : 0;
    try {
      query.branch = importer_.import(count > 0 ? whole.arg(0) : whole);
      query.path.reserve(count);
      for (unsigned i = 1; i < count; ++i) query.path.push_back(importer_.import(whole.arg(i)));
    } catch (const QueryError& error) {
      query.error = error.what();
    }
    return query;
  }

 private:
  // Replaces a name that was defined as an `and` by that `and`, so that it splits in the same way.
  [[nodiscard]] z3::expr resolved(const z3::expr& e) const {
    const auto named = conjunctions_.find(e);
    return named != conjunctions_.end() ? named->second : e;
  }

  Z3Importer importer_;
  std::unordered_map<Z3_ast, z3::expr> conjunctions_;
};

detail::Script script_of(std::string text) {
  if (text.size() > QueryFile::max_bytes) {
    throw QueryError("the file is larger than 1 GiB; split it");
  }
  return detail::prepare_script(std::move(text));
}

// With `variables`, the script's constants are added to them, and stand for their bytes.
std::vector<Query> asserts_of(detail::Script& script, ExprPool& pool, Variables* variables) {
  // Z3's parser gives back nothing but asserts, so each constant gets one at the end.
  const std::size_t constants = variables != nullptr ? script.constants.size() : 0;
  for (const auto& constant : std::span(script.constants).first(constants)) {
    script.text += "(assert (= " + constant.spelling + ' ' + constant.spelling + "))";
  }
  z3::context context;
  const z3::expr_vector assertions = assertions_of(context, script);
  const auto at = [&](std::size_t index) { return assertions[static_cast<int>(index)]; };

  Reader reader{context, pool};
  for (std::size_t index = 0; index < constants; ++index) {
    reader.declare(at(script.assertions.size() + index).arg(0), script.constants[index], *variables,
                   pool);
  }
  std::vector<Query> queries;
  for (std::size_t index = 0; const Source& source : script.assertions) {
    const z3::expr assertion = at(index++);
    if (source.is_query) {
      queries.push_back(reader.read(assertion, source));
    } else {
      reader.define(assertion.arg(0), assertion.arg(1), source);
    }
  }
  return queries;
}

// SMT-LIB's stack of assertions.
class AssertionStack {
 public:
  AssertionStack(std::span<const Query> asserts, ExprPool& pool)
      : asserts_(asserts), truth_(pool.boolean(true)) {}

  void assert_up_to(std::size_t count) {
    for (; next_ < count; ++next_) {
      const Query& added = asserts_[next_];
      Level level = top();
      if (added.error.empty()) {
        level.conjunction = level.conjunction & added.branch;
        for (const Expr rest : added.path) level.conjunction = level.conjunction & rest;
      } else if (level.invalid == nullptr) {
        level.invalid = &added;
      }
      in_force_.push_back(level);
    }
  }
  void push(std::size_t levels) { pushes_.push_back({levels, in_force_.size()}); }
  void reset() {
    pushes_.clear();
    in_force_.clear();
  }

  // Returns false if there are not that many levels.
  bool pop(std::size_t levels) {
    while (levels > 0 && !pushes_.empty()) {
      Push& last = pushes_.back();
      const std::size_t popped = std::min(levels, last.levels);
      in_force_.resize(last.asserts);
      levels -= popped;
      last.levels -= popped;
      if (last.levels == 0) pushes_.pop_back();
    }
    return levels == 0;
  }

  [[nodiscard]] Query problem(std::size_t line) const {
    const auto [conjunction, invalid] = top();
    return invalid != nullptr ? *invalid : Query{line, truth_, {conjunction}};
  }

 private:
  // An assert together with all those below it.
  struct Level {
    Expr conjunction;
    const Query* invalid = nullptr;
  };

  [[nodiscard]] Level top() const { return in_force_.empty() ? Level{truth_} : in_force_.back(); }

  struct Push {
    std::size_t levels;
    std::size_t asserts;
  };

  std::span<const Query> asserts_;
  Expr truth_;
  std::size_t next_ = 0;
  std::vector<Level> in_force_;
  std::vector<Push> pushes_;
};

// One for each `check-sat`, or one for the whole file if it has none.
std::vector<Query> problems_of(std::span<const Query> asserts, const detail::Script& script,
                               ExprPool& pool) {
  using enum detail::Script::Step::Kind;
  AssertionStack stack(asserts, pool);
  std::vector<Query> problems;
  const auto end = std::ranges::find(script.steps, exit, &detail::Script::Step::kind);
  for (const auto& [kind, levels, before, line] : std::span(script.steps.begin(), end)) {
    stack.assert_up_to(before);
    if (kind == push) stack.push(levels);
    if (kind == reset) stack.reset();
    if (kind == pop && !stack.pop(levels)) {
      throw QueryError("line " + std::to_string(line) + ": this pop has no push; remove it");
    }
    if (kind == check) problems.push_back(stack.problem(line));
    if (kind == check_assuming) {
      problems.push_back(
          {line, {}, {}, "check-sat-assuming is not supported; use push and assert"});
    }
  }
  stack.assert_up_to(end != script.steps.end() ? end->queries : asserts.size());
  if (problems.empty()) problems.push_back(stack.problem(1));
  return problems;
}

}  // namespace

std::vector<Query> QueryFile::parse(std::string text, ExprPool& pool) {
  detail::Script script = script_of(std::move(text));
  return asserts_of(script, pool, nullptr);
}

QueryFile QueryFile::read(std::string text, ExprPool& pool, bool has_seed) {
  detail::Script script = script_of(std::move(text));
  const auto bytes =
      std::ranges::count_if(script.constants, &detail::Script::Constant::is_input_byte);
  const bool has_others = bytes < std::ssize(script.constants);
  if (has_seed ? bytes > 0 || !has_others : bytes > 0 && !has_others) {
    return {asserts_of(script, pool, nullptr)};
  }
  Variables variables;
  const std::vector<Query> asserts = asserts_of(script, pool, &variables);
  return {problems_of(asserts, script, pool), std::move(variables)};
}

}  // namespace braid::solvers
