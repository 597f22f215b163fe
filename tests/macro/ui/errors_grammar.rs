use ostend_derive::Parser;

#[derive(Parser)]
#[ostend(grammar = "data/missing.ostend")]
struct Missing;

#[derive(Parser)]
#[ostend(grammar = "data/malformed.ostend")]
struct Malformed;

#[derive(Parser)]
#[ostend(grammar = "data/conflict.ostend")]
struct Conflict;

#[derive(Parser)]
#[ostend(grammar = "data/inexact.ostend")]
struct Inexact;

#[derive(Parser)]
#[ostend(grammar = "data/binary/image.png")]
struct NotUtf8;

#[derive(Parser)]
#[ostend(grammar = "data/wide.ostend")]
struct Utf16;

fn main() {}
