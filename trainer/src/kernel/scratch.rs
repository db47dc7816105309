//! Scratch space for calling the core from the host.

use std::cell::RefCell;

use gknn_core::internal::{Arena, Bytes};

thread_local! {
    static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Lends `work` an arena of at least `bytes`, reusing this thread's earlier ones.
pub fn with_arena<T>(bytes: Bytes, work: impl FnOnce(Arena<'_>) -> T) -> T {
    let mut buffer = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    let needed = (bytes + Arena::SLACK_BYTES).0;
    if buffer.len() < needed {
        buffer = vec![0; needed];
    }
    let result = work(Arena::new(&mut buffer));
    SPARE.with_borrow_mut(|spare| spare.push(buffer));
    result
}
