//! The streaming frames agree with whole-buffer COBS and postcard, whatever noise came before.

use gknn_core::internal::format::checksum;
use gknn_core::link::{
    Fields, Refusal, Reply, Request, Task, VERSION, read_request, receive, send,
};
use gknn_core::{Graph, GraphView, Label};

const NODES: usize = 12;
const EDGES: usize = 16;
const VALUES: usize = 24;

/// A graph's labels, edges and attributes.
type Parts = (Vec<Label>, Vec<[u16; 2]>, Vec<f32>);

fn parts(graph: GraphView) -> Parts {
    (
        graph.labels().to_vec(),
        graph.edges().to_vec(),
        graph.attributes().to_vec(),
    )
}

/// What a board makes of the last frame on a line; `Ok(None)` asks for its status.
fn board(line: &[u8]) -> Option<Result<Option<Parts>, Refusal>> {
    let (graph, values) = (&mut Graph::<NODES, EDGES>::new(), &mut [0.0; VALUES]);
    let (mut bytes, mut last) = (line.iter().copied().peekable(), None);
    while bytes.peek().is_some() {
        let frame = receive(&mut bytes, |fields| read_request(fields, graph, values));
        last = frame.map(|frame| match frame.message {
            Some(Task::Status) => Ok(None),
            Some(Task::Classify(graph)) => Ok(Some(parts(graph))),
            Some(Task::Refuse(refusal)) => Err(refusal),
            None => Err(Refusal::NotUnderstood),
        });
    }
    last
}

/// A frame with the right checksum, made without the link's own encoder.
fn framed(message: &[u8]) -> Vec<u8> {
    let mut content = [&[VERSION, 7], message].concat();
    content.extend(checksum(&[&content]).to_le_bytes());
    [&[0], &cobs::encode_vec(&content)[..], &[0]].concat()
}

/// The input serves as a message, and as noise on the line.
pub fn check(input: &[u8]) {
    let line = framed(input);
    let task = board(&line).expect("an intact frame was dropped");
    assert_eq!(board(&[input, &line].concat()).as_ref(), Some(&task));
    if let Ok(Some((labels, edges, values))) = &task {
        GraphView::from_sorted(labels, edges)
            .unwrap()
            .with_attributes(values)
            .unwrap();
    }
    check_request(input);

    let frame = receive(line.into_iter(), Fields::take::<Reply<Vec<i32>>>).unwrap();
    assert_eq!((frame.version, frame.sequence), (VERSION, 7));
    assert_eq!(frame.message, postcard::from_bytes(input).ok());

    let mut sent = Vec::new();
    send(7, &input, |byte| sent.push(byte));
    let received = receive(sent.into_iter(), Fields::take::<Vec<u8>>).unwrap();
    assert_eq!(received.message.unwrap(), input);
}

/// A board takes a request as it was sent if it is a graph that fits, and refuses it otherwise.
fn check_request(message: &[u8]) {
    type Sent = (u8, Vec<u16>, Vec<[u16; 2]>, Vec<u16>, Vec<f32>);
    let Ok((_, labels, mut edges, edge_labels, values)) = postcard::from_bytes::<Sent>(message)
    else {
        return;
    };
    let request = Request::Classify {
        labels: &labels,
        edges: &edges,
        edge_labels: &edge_labels,
        attributes: &values,
    };
    let mut line = Vec::new();
    send(0, &request, |byte| line.push(byte));
    let labels = Vec::from_iter(labels.into_iter().map(Label));
    let graph =
        GraphView::new(&labels, &mut edges).and_then(|graph| graph.with_attributes(&values));
    let fits = |graph: &GraphView| {
        labels.len() <= NODES && graph.edges().len() <= EDGES && values.len() <= VALUES
    };
    match (board(&line).unwrap(), graph.ok().filter(fits)) {
        (Ok(Some(found)), Some(graph)) => assert_eq!(found, parts(graph)),
        (Err(Refusal::BadGraph | Refusal::OverCapacity), None) => {}
        other => panic!("{other:?}"),
    }
}
