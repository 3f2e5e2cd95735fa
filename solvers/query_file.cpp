#include <braid/solvers/query_file.hpp>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <z3++.h>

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

}  // namespace

std::vector<Query> QueryFile::parse(std::string text, ExprPool& pool) {
  if (text.size() > max_bytes) throw QueryError("the file is larger than 1 GiB; split it");
  const detail::Script script = detail::prepare_script(std::move(text));
  z3::context context;
  const z3::expr_vector assertions = assertions_of(context, script);
  Reader reader{context, pool};
  std::vector<Query> queries;
  for (std::size_t i = 0; const z3::expr& assertion : assertions) {
    const Source& source = script.assertions.at(i++);
    if (source.is_query) {
      queries.push_back(reader.read(assertion, source));
    } else {
      reader.define(assertion.arg(0), assertion.arg(1), source);
    }
  }
  return queries;
}

}  // namespace braid::solvers
