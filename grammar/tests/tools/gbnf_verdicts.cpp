// For each GBNF file named, prints llama.cpp's verdicts on the inputs in FILE.inputs.

#include <cstdarg>
#include <fstream>
#include <iostream>
#include <sstream>

#include "llama-grammar.h"
#include "llama-vocab.h"

// These stand in for the rest of llama.cpp, which a grammar without a model does not need.

void ggml_abort(const char *, int, const char *, ...) { std::abort(); }

int32_t llama_vocab::tokenize(const char *, int32_t, llama_token *, int32_t, bool, bool) const {
    std::abort();
}

void llama_log_internal(ggml_log_level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

// Its stacks multiply with the nesting of an input. Past this many, the verdict is `?`.
const size_t MOST_STACKS = 400;

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        std::stringstream text;
        text << std::ifstream(paths[i]).rdbuf();
        auto *grammar = llama_grammar_init_impl(nullptr, text.str().c_str(), "root", false, nullptr, 0, nullptr, 0);
        if (!grammar) {
            std::cout << "llama.cpp refuses it\n";
            continue;
        }
        const auto start = grammar->stacks;
        std::ifstream inputs(std::string(paths[i]) + ".inputs");
        for (std::string line; std::getline(inputs, line);) {
            grammar->stacks = start;
            std::istringstream codes(line);
            for (uint32_t code; grammar->stacks.size() < MOST_STACKS && codes >> code;) {
                llama_grammar_accept(grammar, code);
            }
            bool accepted = false;
            for (const auto &stack : grammar->stacks) accepted |= stack.empty();
            std::cout << (grammar->stacks.size() >= MOST_STACKS ? '?' : accepted ? '1' : '0');
        }
        std::cout << '\n';
        llama_grammar_free_impl(grammar);
    }
}
