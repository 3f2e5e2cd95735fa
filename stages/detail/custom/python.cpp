#include <braid/stages/detail/custom/python.hpp>

#include <dlfcn.h>

#include <fmt/core.h>

#include <braid/base/error.hpp>

namespace braid::python {
namespace {

// Modules in C expect to find Python's functions among the global symbols.
void* load_interpreter() {
  constexpr int oldest_minor = 8;
  constexpr int newest_minor = 30;
  for (int minor = newest_minor; minor >= oldest_minor; --minor) {
    void* const library =
        dlopen(fmt::format("libpython3.{}.so.1.0", minor).c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (library == nullptr) continue;
    constexpr int leave_signals_alone = 0;
    reinterpret_cast<void (*)(int)>(dlsym(library, "Py_InitializeEx"))(leave_signals_alone);
    return library;
  }
  throw UsageError("AFL_PYTHON_MODULE needs Python's shared library; install libpython3.11");
}

void* symbol(const char* name) {
  static void* const library = load_interpreter();
  return dlsym(library, name);
}

// Each lambda has a type of its own, so each caller looks its function up once.
template <class Result = void*, class Name, class... Arguments>
Result api(Name name, Arguments... arguments) {
  static auto* const function = reinterpret_cast<Result (*)(Arguments...)>(symbol(name()));
  return function(arguments...);
}

void* none() {
  static void* const object = symbol("_Py_NoneStruct");
  return object;
}

void* new_reference(void* object) {
  api<void>([] { return "Py_IncRef"; }, object);
  return object;
}

[[noreturn]] void fail_in(std::string_view what) {
  api<void>([] { return "PyErr_Print"; });
  throw UsageError(fmt::format("AFL_PYTHON_MODULE: {} has failed with the error above{}", what,
                               what == "import" ? "; put the module's folder in PYTHONPATH" : ""));
}

}  // namespace

Object::Object(void* object, std::string_view what) : origin_(what) {
  if (object == nullptr) fail_in(what);
  object_.reset(object, [](void* each) { api<void>([] { return "Py_DecRef"; }, each); });
}

Object Object::import(const std::string& module) {
  return {api([] { return "PyImport_ImportModule"; }, module.c_str()), "import"};
}

Object Object::byte_array(ByteView bytes) {
  return {api([] { return "PyByteArray_FromStringAndSize"; }, bytes.data(), std::ssize(bytes)),
          "bytearray"};
}

Object Object::number(std::uint64_t value) {
  return {api([] { return "PyLong_FromSize_t"; }, std::size_t{value}), "int"};
}

Object Object::boolean(bool value) {
  return {api([] { return "PyBool_FromLong"; }, long{value}), "bool"};
}

Object Object::path(const std::string& text) {
  return {text.empty() ? new_reference(none())
                       : api([] { return "PyUnicode_DecodeFSDefault"; }, text.c_str()),
          "str"};
}

bool Object::has(const char* attribute) const {
  return api<int>([] { return "PyObject_HasAttrString"; }, object_.get(), attribute) != 0;
}

Object Object::call(const char* function, std::initializer_list<Object> arguments) const {
  const Object callable(api([] { return "PyObject_GetAttrString"; }, object_.get(), function),
                        function);
  const Object tuple(api([] { return "PyTuple_New"; }, std::ssize(arguments)), function);
  for (std::ptrdiff_t position = 0; const Object& each : arguments) {
    api<int>([] { return "PyTuple_SetItem"; }, tuple.object_.get(), position++,
             new_reference(each.object_.get()));
  }
  return {api([] { return "PyObject_CallObject"; }, callable.object_.get(), tuple.object_.get()),
          function};
}

Bytes Object::as_bytes() const {
  if (object_.get() == none()) return {};
  const Object bytes(api([] { return "PyBytes_FromObject"; }, object_.get()), origin_);
  std::uint8_t* start = nullptr;
  std::ptrdiff_t size = 0;
  api<int>([] { return "PyBytes_AsStringAndSize"; }, bytes.object_.get(), &start, &size);
  return {start, start + size};
}

std::int64_t Object::as_number() const {
  const long value = api<long>([] { return "PyLong_AsLong"; }, object_.get());
  if (value == -1 && api([] { return "PyErr_Occurred"; }) != nullptr) fail_in(origin_);
  return value;
}

bool Object::is_true() const {
  const int truth = api<int>([] { return "PyObject_IsTrue"; }, object_.get());
  if (truth < 0) fail_in(origin_);
  return truth != 0;
}

}  // namespace braid::python
