//! Showing what a model learned.
