//! Sorting with no panic path, in far less flash than `sort_unstable`.

use core::cell::Cell;

/// Sorts in place so that no item is `less` than an earlier one.
pub fn heapsort<T: Copy>(items: &mut [T], less: impl Fn(&T, &T) -> bool) {
    let mut heap = Cell::from_mut(items).as_slice_of_cells();
    for root in (0..heap.len() / 2).rev() {
        sift_down(heap, root, &less);
    }
    while let [first, .., last] = heap {
        first.swap(last);
        heap = heap.split_last().map_or(&[], |(_, rest)| rest);
        sift_down(heap, 0, &less);
    }
}

fn sift_down<T: Copy>(heap: &[Cell<T>], mut at: usize, less: &impl Fn(&T, &T) -> bool) {
    while let (Some(parent), Some(mut child)) = (heap.get(at), heap.get(2 * at + 1)) {
        at = 2 * at + 1;
        if let Some(right) = heap
            .get(at + 1)
            .filter(|right| less(&child.get(), &right.get()))
        {
            (child, at) = (right, at + 1);
        }
        if !less(&parent.get(), &child.get()) {
            return;
        }
        parent.set(child.replace(parent.get()));
    }
}

/// Moves the distinct items of a sorted slice to its front, and counts them.
pub fn dedup<T: Copy + PartialEq>(items: &mut [T]) -> usize {
    let items = Cell::from_mut(items).as_slice_of_cells();
    let mut last = None;
    let distinct = items
        .iter()
        .map(Cell::get)
        .filter(|&item| last.replace(item) != Some(item));
    distinct
        .zip(items)
        .map(|(item, slot)| slot.set(item))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_sort() {
        for length in 0..40 {
            let mut items: [u32; 40] = core::array::from_fn(|i| (i as u32 * 37 + 11) % 17);
            let mut expected = items;
            expected[..length].sort_unstable();
            heapsort(&mut items[..length], |a, b| a < b);
            assert_eq!(items, expected);
        }
    }
}
