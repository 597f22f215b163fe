use ostend_derive::Parser;

#[derive(Parser)]
#[ostend(examples = "data/missing")]
struct Missing;

#[derive(Parser)]
#[ostend(examples = "data/empty")]
struct Empty;

#[derive(Parser)]
#[ostend(examples = "data/binary")]
struct NotUtf8;

#[derive(Parser)]
#[ostend(examples = "data/words", tokens = "bytes")]
struct UnknownUnit;

#[derive(Parser)]
#[ostend(examples = "data/prefixes.txt", lines)]
struct NoSimpleGrammar;

#[derive(Parser)]
#[ostend(examples = "data/words", oracle = "no-such-oracle")]
struct MissingOracle;

#[derive(Parser)]
#[ostend(examples = "data/words", oracle = "true", oracle_mode = "pipe")]
struct UnknownMode;

#[derive(Parser)]
#[ostend(examples = "data/words", oracle = "true")]
struct AcceptsEverything;

#[derive(Parser)]
#[ostend(examples = "data/foreign", oracle = "python3 data/oracle.py", oracle_mode = "persistent")]
struct RejectedExample;

fn main() {}
