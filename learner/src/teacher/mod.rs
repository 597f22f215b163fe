//! Learning from a teacher.
