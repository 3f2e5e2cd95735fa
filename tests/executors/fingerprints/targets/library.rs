// Panics in the standard library. Capital letters pick those that `--cfg new` adds.
use std::io::Read;

#[cfg(new)]
#[inline(never)]
fn new_index(input: &Vec<u8>) -> u8 {
    input[input.len() + 2] / 3
}

#[inline(never)]
fn old_index(input: &Vec<u8>) -> u8 {
    input[input.len()]
}

#[inline(never)]
fn old_text(byte: u8) {
    assert!(byte < 10, "too large");
}

fn main() {
    let mut input = vec![];
    std::io::stdin().read_to_end(&mut input).unwrap();
    if input[0] == b'i' {
        println!("{}", old_index(&input));
    }
    if input[0] == b't' {
        old_text(input[0]);
    }
    #[cfg(new)]
    if input[0] == b'I' {
        println!("{}", new_index(&input));
    }
}
