//! The frames that a host and a board exchange over a serial line.
