//! Stage 3: a grammar worth reading.
