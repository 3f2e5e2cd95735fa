// The release after before.rs. Capital letters pick its new panics.
use std::io::Read;

fn main() {
    let mut input = vec![];
    std::io::stdin().read_to_end(&mut input).unwrap();
    if input[0] == b'P' {
        panic!("bad length");
    }
    if input[0] == b'I' {
        println!("{}", input[9]);
    }
    if input[0] == b'p' {
        panic!("bad header");
    }
    if input[0] == b'i' {
        println!("{}", input[7]);
    }
}
