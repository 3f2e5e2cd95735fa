// Two panics, which after.rs still has.
use std::io::Read;

fn main() {
    let mut input = vec![];
    std::io::stdin().read_to_end(&mut input).unwrap();
    if input[0] == b'p' {
        panic!("bad header");
    }
    if input[0] == b'i' {
        println!("{}", input[7]);
    }
}
