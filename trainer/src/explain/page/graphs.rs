//! Draws the dataset's graphs.

use gknn_core::internal::attributes::Attributes;
use gknn_core::internal::format::{Input, section};

use crate::explain::Explanation;
use crate::explain::color::Color;
use crate::explain::drawing::{Figure, Sketch};
use crate::explain::table::real_response;

/// The responses that get the lightest color and the darkest. A soft mask's responses often lie
/// close together, and a scale from zero would give them all one color.
pub fn color_range<'a>(responses: impl Iterator<Item = &'a u16> + Clone) -> [f64; 2] {
    let high = responses.clone().copied().fold(1, u16::max);
    let low = responses
        .copied()
        .min()
        .filter(|&low| low < high)
        .unwrap_or(0);
    [low, high].map(|response| real_response(response.into()).into())
}

impl Explanation<'_> {
    /// A record's graph, with each node colored by its response to a mask.
    pub(super) fn draw_responses(
        &self,
        name: String,
        index: usize,
        mask: usize,
        responses: &[u16],
        [low, high]: [f64; 2],
    ) -> Figure {
        let drawing = &self.summary.masks[mask];
        let names = self.drawn_labels(index);
        let values: Vec<f64> = responses
            .iter()
            .map(|&response| real_response(response.into()).into())
            .collect();
        let shade = drawing.root.map(|_| drawing);
        let sketch = Sketch {
            labels: names.iter().map(String::as_str).collect(),
            edges: &self.data.records[index].graph.edges,
            fills: values
                .iter()
                .map(|value| Color::along(&Color::RESPONSES, (value - low) / (high - low)))
                .collect(),
            roots: (0..values.len())
                .filter(|&node| shade.is_some() && responses[node] > 0)
                .collect(),
            values,
            shade,
        };
        sketch.draw(
            name,
            &format!(
                "Responses to mask {mask} in graph {}",
                self.data.records[index].id
            ),
        )
    }

    /// The text in each of a record's nodes.
    pub(super) fn drawn_labels(&self, index: usize) -> Vec<String> {
        let own = self
            .label_names(index)
            .unwrap_or_else(|| vec![""; self.readings[index].nodes.into()]);
        let mut names: Vec<String> = own.into_iter().map(str::to_owned).collect();
        // The masks are drawn with their attributes' clusters, so the graphs must be too.
        if let Some(clustered) = self.clustered_labels(index) {
            names
                .iter_mut()
                .zip(clustered)
                .for_each(|(name, clustered)| *name = clustered.unwrap_or(name.clone()));
        }
        names
    }

    /// The labels that the first layer sees, if the model reads attributes.
    fn clustered_labels(&self, index: usize) -> Option<Vec<Option<String>>> {
        let stage: Attributes<'_> =
            postcard::from_bytes(self.model.section(section::ATTRIBUTES)?).ok()?;
        let input: Input = postcard::from_bytes(self.model.section(section::INPUT)?).ok()?;
        let mut graph = self
            .model
            .translation(self.data)
            .ok()?
            .graph(&self.data.records[index].graph);
        let names = self.model.label_names(0);
        let unknown = (names.len() / stage.check()?) as u16;
        let mut labels = vec![0; graph.labels.len()];
        input.write_labels(graph.view(), unknown, &mut labels)?;
        stage.standardize(&mut graph.attributes);
        stage.refine_labels(
            &graph.attributes,
            &mut labels,
            unknown,
            &mut vec![0; stage.count()],
        )?;
        Some(
            labels
                .into_iter()
                .map(|label| names.get(usize::from(label)).cloned())
                .collect(),
        )
    }
}
