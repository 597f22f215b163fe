// Runs all tokens side by side, and takes the longest match.

#include "tree_sitter/array.h"
#include "tree_sitter/parser.h"

typedef struct { int32_t from, low, high, to; bool accepts; } Edge;
typedef struct { const Edge *edges; unsigned count; } Automaton;
typedef struct { const int32_t *chars; unsigned count; } Text;

typedef struct {
  // Its position among the externals of grammar.js.
  TSSymbol symbol;
  // It competes only where the parser can take it.
  bool is_contextual;
  // The token, or its opener if it has a closer; and the characters that may not come after it.
  Automaton pattern, guard;
  // The closer is `close`, as many of `fill` as the opener has beyond its length, and `after_fills`.
  Text inner_open, close, after_fills;
  unsigned opener_length;
  int32_t fill;
} Token;

// TABLES

enum { TOKEN_COUNT = sizeof TOKENS / sizeof *TOKENS - 1 };

typedef Array(int32_t) Chars;

// A token that is still in the running.
typedef struct {
  const Token *token;
  int32_t state;
  // The openers that are not closed, where the last delimiter ends, and the fills of the first.
  unsigned depth, since, fills;
} Run;

enum { STUCK = 0, GOES_ON = 1, MATCHES = 2 };

static const Edge *find_edge(Automaton automaton, int32_t state, int32_t c) {
  for (unsigned low = 0, high = automaton.count; low < high;) {
    unsigned middle = (low + high) / 2;
    const Edge *edge = &automaton.edges[middle];
    if (edge->from < state || (edge->from == state && edge->high < c)) low = middle + 1;
    else if (edge->from > state || edge->low > c) high = middle;
    else return edge;
  }
  return NULL;
}

// Moves `end` back over `suffix`, if that stands there after the run's last delimiter.
static bool strip(const Run *run, const Chars *read, unsigned *end, Text suffix) {
  for (unsigned at = suffix.count; at > 0; at--) {
    if (*end == run->since || read->contents[--*end] != suffix.chars[at - 1]) return false;
  }
  return true;
}

static bool ends_with_closer(const Run *run, const Chars *read) {
  unsigned end = read->size;
  bool fits = strip(run, read, &end, run->token->after_fills);
  for (unsigned count = 0; fits && count < run->fills; count++) {
    fits = strip(run, read, &end, (Text){&run->token->fill, 1});
  }
  return fits && strip(run, read, &end, run->token->close);
}

// Takes the character that was read last.
static int step(Run *run, const Chars *read) {
  const Token *token = run->token;
  unsigned end = read->size;
  if (run->depth == 0) {
    const Edge *edge = find_edge(token->pattern, run->state, read->contents[end - 1]);
    if (!edge) return STUCK;
    run->state = edge->to;
    if (!edge->accepts) return GOES_ON;
    if (token->close.count == 0) return GOES_ON | MATCHES;
    run->depth = 1;
    run->fills = read->size - token->opener_length;
  } else if (ends_with_closer(run, read)) {
    if (--run->depth == 0) return MATCHES;
  } else if (token->inner_open.count > 0 && strip(run, read, &end, token->inner_open)) {
    run->depth++;
  } else {
    return GOES_ON;
  }
  run->since = read->size;
  return GOES_ON;
}

// Gives a token even where the parser cannot take it, lest tree-sitter's own lexer find another.
bool tree_sitter_LANGUAGE_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  Chars *read = payload;
  Run runs[TOKEN_COUNT + 1];
  unsigned count = 0;
  for (const Token *token = TOKENS; token < TOKENS + TOKEN_COUNT; token++) {
    if (!token->is_contextual || valid[token->symbol]) runs[count++] = (Run){.token = token};
  }
  array_clear(read);
  lexer->result_symbol = INVALID;
  while (!lexer->eof(lexer) && (count > 0 || read->size == 0)) {
    array_push(read, lexer->lookahead);
    lexer->advance(lexer, false);
    int32_t next = lexer->eof(lexer) ? -1 : lexer->lookahead;
    unsigned kept = 0;
    bool is_won = false;
    for (Run *run = runs; run < runs + count; run++) {
      int outcome = step(run, read);
      if ((outcome & MATCHES) && !is_won && !find_edge(run->token->guard, 0, next)) {
        is_won = true;
        lexer->result_symbol = run->token->symbol;
        lexer->mark_end(lexer);
      }
      if (outcome & GOES_ON) runs[kept++] = *run;
    }
    count = kept;
  }
  return read->size > 0;
}

void *tree_sitter_LANGUAGE_external_scanner_create(void) {
  return ts_calloc(1, sizeof(Chars));
}

void tree_sitter_LANGUAGE_external_scanner_destroy(void *payload) {
  array_delete((Chars *)payload);
  ts_free(payload);
}

// Nothing carries over from one token to the next.
unsigned tree_sitter_LANGUAGE_external_scanner_serialize(void *payload, char *buffer) {
  (void)payload, (void)buffer;
  return 0;
}

void tree_sitter_LANGUAGE_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
  (void)payload, (void)buffer, (void)length;
}
