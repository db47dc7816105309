//! Measuring models: scores, cross-validation and search.
