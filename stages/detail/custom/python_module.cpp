#include <braid/base/error.hpp>
#include <braid/stages/detail/custom/custom_mutator.hpp>
#include <braid/stages/detail/custom/python.hpp>

namespace braid::custom {
namespace {

using python::Object;

// The interpreter is never shut down, so what the module has printed is flushed here.
void end_module(const Object& module) try {
  if (module.has("deinit")) module.call("deinit", {});
  Object::import("sys").call("__getattribute__", {Object::path("stdout")}).call("flush", {});
} catch (const UsageError&) {
  return;  // Its traceback has been printed, and the campaign is over.
}

}  // namespace

Mutator load_python_module(const std::string& name, std::uint32_t seed) {
  const Object module = Object::import(name);
  if (module.has("init")) module.call("init", {Object::number(seed)});
  Mutator mutator{name, {nullptr, [module](void* /*none*/) { end_module(module); }}};

  const auto bind = [&](auto& place, const char* function, auto call) {
    if (module.has(function)) place = std::bind_front(call, module, function);
  };
  using Name = const char*;
  bind(mutator.fuzz, module.has("fuzz") ? "fuzz" : "mutate",
       [](const Object& in, Name it, ByteView input, ByteView other, std::size_t max_size) {
         return in
             .call(it,
                   {Object::byte_array(input), Object::byte_array(other), Object::number(max_size)})
             .as_bytes();
       });
  bind(mutator.fuzz_count, "fuzz_count", [](const Object& in, Name it, ByteView input) {
    return static_cast<std::uint32_t>(in.call(it, {Object::byte_array(input)}).as_number());
  });
  bind(mutator.havoc_mutation, "havoc_mutation",
       [](const Object& in, Name it, ByteView input, std::size_t max_size) {
         return in.call(it, {Object::byte_array(input), Object::number(max_size)}).as_bytes();
       });
  bind(mutator.havoc_mutation_probability, "havoc_mutation_probability",
       [](const Object& in, Name it) {
         return static_cast<std::uint8_t>(in.call(it, {}).as_number());
       });
  bind(mutator.post_process, "post_process", [](const Object& in, Name it, ByteView input) {
    return in.call(it, {Object::byte_array(input)}).as_bytes();
  });
  bind(mutator.init_trim, "init_trim", [](const Object& in, Name it, ByteView input) {
    return static_cast<std::int32_t>(in.call(it, {Object::byte_array(input)}).as_number());
  });
  bind(mutator.trim, "trim", [](const Object& in, Name it) { return in.call(it, {}).as_bytes(); });
  bind(mutator.post_trim, "post_trim", [](const Object& in, Name it, bool success) {
    return static_cast<std::int32_t>(in.call(it, {Object::boolean(success)}).as_number());
  });
  bind(mutator.queue_get, "queue_get", [](const Object& in, Name it, const std::string& file) {
    return in.call(it, {Object::path(file)}).is_true();
  });
  bind(mutator.queue_new_entry, "queue_new_entry",
       [](const Object& in, Name it, const std::string& file, const std::string& parent) {
         in.call(it, {Object::path(file), Object::path(parent)});
       });
  bind(mutator.post_run, "post_run", [](const Object& in, Name it) { in.call(it, {}); });
  mutator.has_fuzz_send = module.has("fuzz_send");
  return mutator;
}

}  // namespace braid::custom
