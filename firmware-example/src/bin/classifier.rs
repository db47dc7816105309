//! Classifies the graphs that arrive over the UART, with the model in its own flash region.
//!
//! The model's scratch is set aside at start-up, at the size that the model states, so one image
//! serves every model whose kernels it has.
#![no_std]
#![no_main]

use core::hint::black_box;
use core::iter::repeat_with;

use gknn_core::link::{self, Fault, FaultKind, Refusal, Reply, Status, Task};
use gknn_core::{Graph, GraphView, Model};
use gknn_firmware::{board, entry, memory, print};

// NODES, EDGES and FINGERPRINT, from `build.rs`.
include!(concat!(env!("OUT_DIR"), "/settings.rs"));

static mut GRAPH: Graph<NODES, EDGES> = Graph::new();

/// The RAM that depends on the model.
#[derive(Default)]
struct Buffers {
    attributes: &'static mut [f32],
    scratch: &'static mut [u8],
}

#[entry]
fn main() -> ! {
    memory::paint_stack();
    board::init();
    let graph = &raw mut GRAPH;
    // SAFETY: `main` runs once, and nothing else uses either.
    let (graph, spare_ram) = unsafe { (&mut *graph, memory::spare_ram()) };

    let mut buffers = Buffers::default();
    let model = load(spare_ram, &mut buffers);
    let Buffers {
        attributes,
        scratch,
    } = buffers;
    let static_bytes = memory::static_bytes() + size_of_val(attributes) + scratch.len();
    print("gknn: the model ");
    print(
        model
            .as_ref()
            .map_or_else(|fault| fault.kind.text(), |_| "is ready"),
    );
    print("\r\n");

    loop {
        let frame = link::receive(repeat_with(board::read), |fields| {
            link::read_request(fields, graph, attributes)
        });
        let Some(frame) = frame else { continue };
        let reply = match (frame.message, &model) {
            (Some(Task::Status), _) => Reply::Status(Status {
                model: model
                    .as_ref()
                    .map(|_| link::model_id(memory::model_region()))
                    .map_err(|fault| *fault),
                nodes: NODES as u32,
                edges: EDGES as u32,
                code_bytes: memory::code_bytes() as u32,
                static_bytes: static_bytes as u32,
                stack_bytes: memory::deepest_stack_bytes() as u32,
            }),
            (None, _) => Reply::Refused(Refusal::NotUnderstood),
            (_, Err(_)) => Reply::Refused(Refusal::NoModel),
            (Some(Task::Refuse(refusal)), _) => Reply::Refused(refusal),
            (Some(Task::Classify(graph)), Ok(model)) => classify(model, graph, scratch),
        };
        reply.send(frame.sequence, board::write);
    }
}

/// Checks the model, and takes its buffers from the spare RAM.
#[inline(never)]
fn load(spare_ram: &'static mut [u32], buffers: &mut Buffers) -> Result<Model<'static>, Fault> {
    let model = Model::from_bytes(memory::model_region())?;
    if let Some(expected) = FINGERPRINT
        && model.fingerprint() != expected
    {
        return Err(Fault {
            kind: FaultKind::WrongFingerprint,
            model: model.fingerprint(),
            firmware: expected,
        });
    }
    let values = NODES * model.attribute_count();
    let scratch_bytes = model.scratch_bytes(NODES, EDGES);
    let too_little = Fault {
        kind: FaultKind::TooLittleRam,
        model: scratch_bytes.saturating_add(values * size_of::<f32>()) as u32,
        firmware: size_of_val(spare_ram) as u32,
    };
    let (attributes, rest) = spare_ram.split_at_mut_checked(values).ok_or(too_little)?;
    *buffers = Buffers {
        attributes: bytemuck::cast_slice_mut(attributes),
        scratch: bytemuck::cast_slice_mut(rest)
            .get_mut(..scratch_bytes)
            .ok_or(too_little)?,
    };
    Ok(model)
}

#[inline(never)]
fn classify<'s>(
    model: &Model<'_>,
    graph: GraphView<'_>,
    scratch: &'s mut [u8],
) -> Reply<&'s [i32]> {
    board::start_timer();
    // `black_box` keeps all of the work between the two readings of the timer.
    let result = black_box(black_box(model).classify(graph, scratch));
    let ticks = board::stop_timer();
    result.map_or(Reply::Refused(Refusal::BadGraph), |prediction| {
        Reply::Prediction {
            class: prediction.class() as u32,
            confidence: prediction.confidence().to_bits(),
            ticks,
            scores: prediction.scores(),
        }
    })
}
