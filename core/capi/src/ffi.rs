//! The functions that C calls, and all the `unsafe` that they need.
//!
//! # Safety
//!
//! Every function has one contract, which `gknn.h` states at its top. A pointer is null or points
//! to as many items as its length says. A model, graph or result is zeroed, or was filled by a
//! function here. The memory that it borrows stays in place and unchanged while it is used, and
//! overlaps no memory that a call writes.
#![allow(clippy::missing_safety_doc)]

use core::ffi::{CStr, c_char};
use core::{ptr, slice};

use gknn_core::{GraphView, Label, Model, Prediction};

use crate::status::{self, GKNN_ERROR_BAD_POINTER, GKNN_ERROR_EMPTY, GKNN_OK, gknn_status};

/// A label that no model knows. It matches nothing, and is no error.
pub const GKNN_LABEL_UNKNOWN: u16 = 0xFFFF;
/// The score that stands for a logit of 1.
pub const GKNN_SCORE_ONE: i32 = 4096;
const _: () =
    assert!(GKNN_LABEL_UNKNOWN == Label::UNKNOWN.0 && GKNN_SCORE_ONE == gknn_core::SCORE_ONE);

/// A checked view of a model's bytes. Several tasks may use one at the same time.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gknn_model {
    opaque: [[usize; 8]; 5],
}

/// A checked view of a graph's labels, edges and attributes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gknn_graph {
    opaque: [usize; 12],
}

/// The answer for one graph. Its scores lie in the scratch space, until that is used again.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gknn_result {
    opaque: [usize; 8],
}

/// Memory that C owns and that may hold a Rust value.
trait Holder: Sized {
    type Value: Copy;
    /// The first word while it holds one.
    const FILLED: usize;
}

impl Holder for gknn_model {
    type Value = Model<'static>;
    const FILLED: usize = 0x676B_6E4D;
}

impl Holder for gknn_graph {
    type Value = GraphView<'static>;
    const FILLED: usize = 0x676B_6E47;
}

impl Holder for gknn_result {
    type Value = Prediction<'static>;
    const FILLED: usize = 0x676B_6E52;
}

/// Stores what `make` gives, or marks the holder empty so that no stale value is used.
unsafe fn fill<H: Holder>(
    holder: *mut H,
    make: impl FnOnce() -> Result<H::Value, gknn_status>,
) -> gknn_status {
    const {
        assert!(size_of::<usize>() + size_of::<H::Value>() <= size_of::<H>());
        assert!(align_of::<H::Value>() <= align_of::<usize>());
    }
    if holder.is_null() || !holder.is_aligned() {
        return GKNN_ERROR_BAD_POINTER;
    }
    let (made, words) = (make(), holder.cast::<usize>());
    // SAFETY: the holder is writable, and has the size and alignment for a word and the value.
    unsafe {
        words.write(if made.is_ok() { H::FILLED } else { 0 });
        made.map(|value| words.add(1).cast::<H::Value>().write(value))
            .err()
            .unwrap_or(GKNN_OK)
    }
}

/// What `fill` stored.
unsafe fn held<'a, H: Holder>(holder: *const H) -> Result<&'a H::Value, gknn_status> {
    if holder.is_null() || !holder.is_aligned() {
        return Err(GKNN_ERROR_BAD_POINTER);
    }
    let words = holder.cast::<usize>();
    // SAFETY: the holder is readable, and only `fill` writes this first word.
    unsafe {
        (words.read() == H::FILLED)
            .then(|| &*words.add(1).cast())
            .ok_or(GKNN_ERROR_EMPTY)
    }
}

/// The start of a C array as a slice needs it. C may give null for no items, and Rust may not.
fn start<T>(items: *const T, count: usize) -> Result<*mut T, gknn_status> {
    if count == 0 {
        Ok(ptr::dangling_mut())
    } else if items.is_null() || !items.is_aligned() || count > isize::MAX as usize / size_of::<T>()
    {
        Err(GKNN_ERROR_BAD_POINTER)
    } else {
        Ok(items.cast_mut())
    }
}

unsafe fn array<'a, T>(items: *const T, count: usize) -> Result<&'a [T], gknn_status> {
    // SAFETY: the caller's contract, and the checks of `start`.
    Ok(unsafe { slice::from_raw_parts(start(items, count)?, count) })
}

unsafe fn array_mut<'a, T>(items: *mut T, count: usize) -> Result<&'a mut [T], gknn_status> {
    // SAFETY: the caller's contract, and the checks of `start`.
    Ok(unsafe { slice::from_raw_parts_mut(start(items, count)?, count) })
}

/// A few words on a status, in static memory.
#[unsafe(no_mangle)]
pub extern "C" fn gknn_status_message(status: gknn_status) -> *const c_char {
    status::message(status).as_ptr()
}

/// Checks a model, and copies none of it. The bytes may start at any address, and `length` may
/// be that of their whole flash region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_model_load(
    model: *mut gknn_model,
    bytes: *const u8,
    length: usize,
) -> gknn_status {
    unsafe {
        fill(model, || {
            Model::from_bytes(array(bytes, length)?).map_err(status::of_load)
        })
    }
}

/// The scratch space that is enough for every graph with at most this many nodes and edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_model_scratch_bytes(
    model: *const gknn_model,
    nodes: usize,
    edges: usize,
) -> usize {
    unsafe { held(model) }.map_or(0, |model| model.scratch_bytes(nodes, edges))
}

/// A hash of the names and order of the classes, labels and attributes. Compare it with the
/// constant from `gknn export` before using that header's numbers with a new model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_model_fingerprint(model: *const gknn_model) -> u32 {
    unsafe { held(model) }.map_or(0, Model::fingerprint)
}

/// The number of classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_model_class_count(model: *const gknn_model) -> usize {
    unsafe { held(model) }.map_or(0, Model::class_count)
}

/// The number of attributes that each node must have; 0 for most models.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_model_attribute_count(model: *const gknn_model) -> usize {
    unsafe { held(model) }.map_or(0, Model::attribute_count)
}

/// A class's name, or null if there is no such class. It is `*length` bytes of UTF-8 inside the
/// model, with no NUL after them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_model_class_name(
    model: *const gknn_model,
    index: usize,
    length: *mut usize,
) -> *const c_char {
    let name = unsafe { held(model) }
        .ok()
        .and_then(|model| model.class_names().nth(index));
    if let Ok([length]) = unsafe { array_mut(length, 1) } {
        *length = name.map_or(0, str::len);
    }
    name.map_or(ptr::null(), |name| name.as_ptr().cast())
}

/// The label of a NUL-terminated name, or `GKNN_LABEL_UNKNOWN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_model_label(model: *const gknn_model, name: *const c_char) -> u16 {
    let find = || unsafe {
        let name = CStr::from_ptr(start(name, 1).ok()?).to_str().ok()?;
        held(model).ok()?.label(name)
    };
    find().unwrap_or(Label::UNKNOWN).0
}

/// Views one label per node, and `edge_count` pairs of nodes in any order and direction.
///
/// The pairs are sorted in place, and those listed more than once count once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_graph_init(
    graph: *mut gknn_graph,
    labels: *const u16,
    node_count: usize,
    edges: *mut [u16; 2],
    edge_count: usize,
) -> gknn_status {
    // `Label` is a transparent `u16`.
    unsafe {
        fill(graph, || {
            GraphView::new(
                array(labels.cast(), node_count)?,
                array_mut(edges, edge_count)?,
            )
            .map_err(status::of_graph)
        })
    }
}

/// Views edges that are already in order, such as a table in flash: each is `{a, b}` with
/// `a < b`, and the list strictly increases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_graph_init_sorted(
    graph: *mut gknn_graph,
    labels: *const u16,
    node_count: usize,
    edges: *const [u16; 2],
    edge_count: usize,
) -> gknn_status {
    unsafe {
        fill(graph, || {
            GraphView::from_sorted(array(labels.cast(), node_count)?, array(edges, edge_count)?)
                .map_err(status::of_graph)
        })
    }
}

/// Adds `count` raw attribute values to a graph: all of the first node's, then the second's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_graph_set_attributes(
    graph: *mut gknn_graph,
    values: *const f32,
    count: usize,
) -> gknn_status {
    unsafe {
        fill(graph, || {
            held(graph)?
                .with_attributes(array(values, count)?)
                .map_err(status::of_graph)
        })
    }
}

/// Classifies a graph. `scratch` may hold anything, and start at any address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_classify(
    model: *const gknn_model,
    graph: *const gknn_graph,
    scratch: *mut u8,
    scratch_bytes: usize,
    result: *mut gknn_result,
) -> gknn_status {
    unsafe {
        fill(result, || {
            held(model)?
                .classify(*held(graph)?, array_mut(scratch, scratch_bytes)?)
                .map_err(status::of_classify)
        })
    }
}

/// The class, from 0; `SIZE_MAX` for an empty result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_result_class(result: *const gknn_result) -> usize {
    unsafe { held(result) }.map_or(usize::MAX, Prediction::class)
}

/// The probability of the chosen class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_result_confidence(result: *const gknn_result) -> f32 {
    unsafe { held(result) }.map_or(0.0, Prediction::confidence)
}

/// The probability of a class; 0 if there is no such class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_result_probability(result: *const gknn_result, index: usize) -> f32 {
    unsafe { held(result) }
        .ok()
        .and_then(|result| result.probabilities().nth(index))
        .unwrap_or(0.0)
}

/// A class's logit, times `GKNN_SCORE_ONE`; 0 if there is no such class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_result_score(result: *const gknn_result, index: usize) -> i32 {
    unsafe { held(result) }
        .ok()
        .and_then(|result| result.scores().get(index).copied())
        .unwrap_or(0)
}

/// How many nodes had a label that the model does not know.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gknn_result_unknown_labels(result: *const gknn_result) -> usize {
    unsafe { held(result) }.map_or(0, Prediction::unknown_labels)
}
