//! The `ostend` command.

fn main() {}
