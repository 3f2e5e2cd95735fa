// panics FILE: panics on "panic". It is linked by afl-clang-fast, so it has a fork server.
fn main() {
    let input = std::fs::read(std::env::args().nth(1).unwrap()).unwrap();
    assert!(input != b"panic");
}
