// Mangled names, for the tests of symbols.
namespace shapes {

struct Square {
  int side;
  [[gnu::noipa]] int area(long scale) const { return side * side * scale; }
};

}  // namespace shapes

int main(int argc, char**) { return shapes::Square{argc}.area(argc); }
