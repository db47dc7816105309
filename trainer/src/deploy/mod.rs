//! From a model to a chip: export, and checking a board against the host.
