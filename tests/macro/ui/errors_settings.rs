use ostend_derive::Parser;

#[derive(Parser)]
struct NoSettings;

#[derive(Parser)]
#[ostend(grammer = "a")]
struct Unknown;

#[derive(Parser)]
#[ostend(grammar = "a", grammar = "b")]
struct Twice;

#[derive(Parser)]
#[ostend(grammar = 1)]
struct NotText;

#[derive(Parser)]
#[ostend(grammar = "a", examples = "b")]
struct BothSources;

#[derive(Parser)]
#[ostend(grammar = "a", oracle = "true")]
struct OracleAlone;

#[derive(Parser)]
#[ostend(examples = "a", oracle_mode = "stdin")]
struct ModeAlone;

#[derive(Parser)]
#[ostend(examples = "a", oracle = "true", tokens = "words")]
struct TokensWithOracle;

#[derive(Parser)]
#[ostend(grammar = "a", module = Same)]
struct Same;

fn main() {}
