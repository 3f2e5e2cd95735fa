// The first byte of the input picks a panic, or something that only looks like one.
use std::io::Read;

#[inline(never)]
fn indexes(input: &[u8]) -> u8 {
    let table = [1u8, 2, 3, 4];
    match input[0] {
        b'i' => table[input[1] as usize],
        b'I' => table[input[2] as usize],
        _ => 0,
    }
}

#[inline(never)]
fn unwraps(input: &[u8]) -> u8 {
    String::from_utf8_lossy(input).parse().unwrap()
}

#[inline(never)]
fn refuses(input: &[u8]) -> u8 {
    match input[1] {
        b'1' => panic!("one"),
        b'2' => panic!("two"),
        b'3' => panic!("three"),
        other => other,
    }
}

fn main() {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).unwrap();
    eprintln!("{}", String::from_utf8_lossy(&input));
    let caught = || std::panic::catch_unwind(|| unwraps(&input)).is_err();
    let number = match input[0] {
        b'u' => unwraps(&input),
        b'p' => panic!("{:?}", input),
        b'r' => refuses(&input),
        b'c' => caught() as u8,
        b'C' => std::process::exit(100 + caught() as i32),
        b'e' => std::process::exit(101),
        b't' => std::thread::spawn(move || indexes(&input[1..])).join().unwrap(),
        b'T' => {
            let copy = input.clone();
            let _ = std::thread::spawn(move || indexes(&copy[1..])).join();
            unwraps(&input)
        }
        b'R' => {
            let ended = std::thread::spawn(move || indexes(&input[1..])).join();
            std::panic::resume_unwind(ended.unwrap_err())
        }
        _ => indexes(&input),
    };
    println!("{}", number);
}
